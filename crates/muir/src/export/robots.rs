//! The programs that connect exported C to a robot's sensors and motors.

use std::path::Path;

use askama::Template;

use super::source::Language;
use super::{Export, File, file};
use crate::error::{Error, Result};
use crate::interface::{Action, Interface, Role};

#[derive(Template)]
#[template(path = "export/sketch.ino", escape = "none")]
struct Sketch<'a> {
    it: &'a Export<'a>,
    ranges: String,
    top_speed: String,
}

#[derive(Template)]
#[template(path = "export/webots.c", escape = "none")]
struct Webots<'a> {
    it: &'a Export<'a>,
    /// `ds` or `ps`.
    prefix: &'static str,
}

#[derive(Template)]
#[template(path = "export/webots.mk", escape = "none")]
struct Makefile<'a> {
    it: &'a Export<'a>,
}

pub(super) fn sketch(it: &Export, interface: &Interface, folder: &Path) -> Result<File> {
    // A sensor that reads metres has its range as the reading that a network sees as 0.
    let metres = interface.observations.iter().map(|observation| match observation.role {
        Some(Role::Range { range, .. })
            if observation.offset == range && observation.scale == -1.0 / range =>
        {
            Some(Language::C.float(range))
        }
        _ => None,
    });
    let metres: Option<Vec<_>> = metres.collect();
    let (Some(ranges @ [_, _, _]), [Action::Range { high, .. }, _]) =
        (metres.as_deref(), &interface.actions[..])
    else {
        let problem = "the sketch is for a robot like sonar-3, which senses three distances in metres and nothing else; for this champion, export to C";
        return Err(Error::Input(problem.into()));
    };
    // Arduino wants the sketch named after its folder.
    let folder = std::path::absolute(folder).map_err(|cause| Error::in_file(folder, cause))?;
    let name = format!("{}.ino", folder.file_name().unwrap_or_default().to_string_lossy());
    file(name, &Sketch { it, ranges: ranges.join(", "), top_speed: Language::C.float(*high) }, true)
}

pub(super) fn webots(it: &Export, interface: &Interface) -> Result<[File; 2]> {
    let has_sensors = |prefix: &&str| {
        interface
            .observations
            .iter()
            .map(|o| o.name.clone())
            .eq((0..8).map(|index| format!("{prefix}{index}")))
    };
    let prefix = ["ds", "ps"].into_iter().find(has_sensors).ok_or_else(|| {
        Error::Input("Webots export is for a khepera or an e-puck that senses only its eight distances; for this champion, export to C".into())
    })?;
    Ok([
        file("main.c".into(), &Webots { it, prefix }, true)?,
        file("Makefile".into(), &Makefile { it }, true)?,
    ])
}
