//! The files that are built in: experiments, studies, robots and arenas.

/// A built-in file.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// Its name.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

macro_rules! presets {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../", $folder, "/", $name, ".toml")) }),*]
    };
}

/// Every preset.
pub const PRESETS: &[Preset] = presets!["presets":
    "ant",
    "ant-fcea", "ant-structure",
    "cartpole",
    "acrobot",
    "pendulum",
    "mountain-car",
    "double-pole",
    "double-pole-blind",
    "double-pole-damping", "avoid-4", "avoid-10", "avoid-modules", "approach", "switch", "moving-obstacles", "avoid-rl", "avoid-erl", "switch-rl", "navigate", "navigate-robust", "roam", "maze-medium", "maze-hard", "football", "football-fcea", "football-duel", "soccer", "soccer-11", "xor", "parity"
];

/// Every built-in study.
pub const STUDIES: &[Preset] = presets!["studies": "fcea-table-2", "fcea-ablation", "double-pole-table", "switching-fig-5", "switching-fig-7", "switching-fig-9", "switching-rates", "soccer-ablation"];

/// Every built-in robot.
pub const ROBOTS: &[Preset] = presets!["robots": "khepera", "e-puck", "sonar-3", "ring-12"];

/// An arena file to start from.
pub const ARENAS: &[Preset] = presets!["arenas": "arena"];

impl Preset {
    /// What it is: the comment at its top.
    pub fn summary(&self) -> String {
        let lines: Vec<_> = self.text.lines().map_while(|line| line.strip_prefix("# ")).collect();
        lines.join(" ")
    }
}
