//! The experiments that are built in.

/// A built-in experiment file.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// The name that runs it.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../presets/", $name, ".toml")) }),*]
    };
}

/// Every preset.
pub const PRESETS: &[Preset] = presets!["ant", "ant-fcea"];

impl Preset {
    /// What it is: the comment at its top.
    pub fn summary(&self) -> String {
        let lines: Vec<_> = self.text.lines().map_while(|line| line.strip_prefix("# ")).collect();
        lines.join(" ")
    }
}
