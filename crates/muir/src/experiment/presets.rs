//! The experiments that are built in.

/// A built-in experiment or study file.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// The name that runs it.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

macro_rules! presets {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../", $folder, "/", $name, ".toml")) }),*]
    };
}

/// Every preset.
pub const PRESETS: &[Preset] = presets!["presets":
    "ant",
    "ant-fcea",
    "cartpole",
    "acrobot",
    "pendulum",
    "mountain-car",
    "double-pole",
    "double-pole-blind",
    "double-pole-damping"
];

/// Every built-in study.
pub const STUDIES: &[Preset] =
    presets!["studies": "fcea-table-2", "fcea-ablation", "double-pole-table"];

impl Preset {
    /// What it is: the comment at its top.
    pub fn summary(&self) -> String {
        let lines: Vec<_> = self.text.lines().map_while(|line| line.strip_prefix("# ")).collect();
        lines.join(" ")
    }
}
