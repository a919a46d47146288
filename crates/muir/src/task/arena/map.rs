//! Maps from pictures: a floor plan with its width, or a ROS map.

use std::io::Cursor;
use std::path::Path;

use image::{ImageReader, RgbaImage};
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use crate::error::{Error, Result};
use crate::limits;
use crate::settings::Inputs;
use crate::text::grouped;

/// The YAML file of a ROS map. Other keys are allowed, as ROS allows them.
#[derive(Serialize, Deserialize)]
struct RosMap {
    image: String,
    /// Metres per pixel.
    resolution: f32,
    /// x, y and yaw of the lower left corner.
    origin: [f32; 3],
    negate: Flag,
    free_thresh: f32,
    #[serde(default)]
    mode: Mode,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected 0, 1, true or false")]
enum Flag {
    Number(u8),
    Truth(bool),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Trinary,
    Scale,
    Raw,
}

/// The grey that ROS saves an unknown cell as.
const UNKNOWN: f32 = 205.0;

/// Only cells that are known to be free are free.
pub fn read_ros(inputs: &mut Inputs, path: &mut String) -> Result<Grid> {
    let folder = Path::new(path).parent().unwrap_or("".as_ref()).to_owned();
    let mut map = inputs.read("map", path, |text| {
        let map: RosMap =
            serde_saphyr::from_str(text).map_err(|cause| cause.without_snippet().to_string())?;
        let is_sound =
            (1e-5..=100.0).contains(&map.resolution) && (0.0..=1.0).contains(&map.free_thresh);
        let problem = "resolution must be from 0.00001 to 100 metres, and free_thresh from 0 to 1";
        if is_sound && map.origin.iter().all(|value| value.is_finite()) {
            Ok(map)
        } else {
            Err(problem.into())
        }
    })?;
    let mut image_path = folder.join(&map.image).to_string_lossy().into_owned();
    let negated = matches!(map.negate, Flag::Truth(true) | Flag::Number(1..));
    let grid = inputs.read_bytes("map", &mut image_path, |bytes| {
        let is_free = |grey: f32, opaque: bool| match map.mode {
            Mode::Raw => grey / 100.0 < map.free_thresh,
            // Newer map savers write a threshold of 0.25, which would count their own unknown grey as free.
            Mode::Trinary if !negated && grey == UNKNOWN => false,
            _ => opaque && (if negated { grey } else { 255.0 - grey }) / 255.0 < map.free_thresh,
        };
        grid(&decode(bytes)?, |grey, alpha| is_free(grey, alpha == 1.0), map.resolution, map.origin)
    })?;
    // The copy names the picture's copy, which lies beside it.
    map.image = image_path.rsplit('/').next().unwrap_or_default().into();
    inputs.rewrite(
        path,
        serde_json::to_string_pretty(&map).map_err(|cause| Error::Failed(cause.to_string()))?,
    );
    Ok(grid)
}

/// Light and transparent pixels are floor. The origin is the lower left corner.
pub fn read_plan(inputs: &mut Inputs, path: &mut String, width: Option<f32>) -> Result<Grid> {
    inputs.read_bytes("map", path, |bytes| {
        let picture = decode(bytes)?;
        let width = width.ok_or("a picture needs its width in metres, as task.map_width")?;
        let on_white = |grey: f32, alpha: f32| alpha * grey + (1.0 - alpha) * 255.0;
        grid(
            &picture,
            |grey, alpha| on_white(grey, alpha) > UNKNOWN,
            width / picture.width() as f32,
            [0.0; 3],
        )
    })
}

fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    let unreadable =
        |cause: &dyn std::fmt::Display| format!("not a whole PNG, PGM or JPEG picture: {cause}");
    let reader = || {
        ImageReader::new(Cursor::new(bytes))
            .with_guessed_format()
            .map_err(|cause| unreadable(&cause))
    };
    let (width, height) = reader()?.into_dimensions().map_err(|cause| unreadable(&cause))?;
    if (u64::from(width) + 2) * (u64::from(height) + 2) > limits::GRID_CELLS as u64 {
        return Err(format!(
            "{width} × {height} pixels and a border are past the limit of {}",
            grouped(limits::GRID_CELLS as u64)
        ));
    }
    Ok(reader()?.decode().map_err(|cause| unreadable(&cause))?.into_rgba8())
}

fn grid(
    picture: &RgbaImage,
    is_free: impl Fn(f32, f32) -> bool,
    resolution: f32,
    origin: [f32; 3],
) -> Result<Grid, String> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let pixel = |x: usize, y: usize| {
        let [red, green, blue, alpha] =
            picture.get_pixel(x as u32, (height - 1 - y) as u32).0.map(f32::from);
        is_free((red + green + blue) / 3.0, alpha / 255.0)
    };
    Grid::new([width, height], pixel, resolution, origin)
        .ok_or_else(|| "it has no free floor; floor is white and walls are dark".into())
}

/// A PNG in which the cells that `is_set(x, y)` picks have the colour, with y counted upwards.
pub fn picture(
    [width, height]: [usize; 2],
    is_set: impl Fn(usize, usize) -> bool,
    colour: [u8; 4],
) -> Vec<u8> {
    let [red, green, blue, alpha] = colour;
    let pixel = |x: u32, y: u32| {
        image::Rgba([
            red,
            green,
            blue,
            if is_set(x as usize, height - 1 - y as usize) { alpha } else { 0 },
        ])
    };
    let mut png = Cursor::new(Vec::new());
    // Writing to memory cannot fail.
    let _ = image::ImageBuffer::from_fn(width as u32, height as u32, pixel)
        .write_to(&mut png, image::ImageFormat::Png);
    png.into_inner()
}
