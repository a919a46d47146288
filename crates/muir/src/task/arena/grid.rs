//! A map of square cells, each free or blocked. Rays and contacts meet the cells' exact edges.
//!
//! A ray jumps across the largest empty rectangle that lies ahead of its cell, so its cost follows
//! the room's shape rather than the map's resolution.

use crate::lanes::{Bits, Lanes, Math, sin_cos};
use crate::task::scene::Point;

/// A rectangle's side is stored in 10 bits.
const LONGEST: u32 = 1023;
/// In cells. It carries a ray over the edge that it has reached, whatever the rounding.
const NUDGE: f32 = 0.002;

/// A map, cropped to its free cells and one blocked cell all round.
pub struct Grid {
    size: [usize; 2],
    /// The world position of the lower left corner, and the direction of the rows.
    origin: Point,
    direction: Point,
    /// Metres per cell.
    resolution: f32,
    /// For each quadrant of directions and each cell, as a float's bits: the side of the largest
    /// empty square ahead, then how far that square can be stretched along x, then along y.
    jumps: Vec<f32>,
    /// For each cell, a distance in cells that is clear around all of it.
    margins: Vec<f32>,
    /// For each cell, the free cells from it to the left and to the right, itself included. They go
    /// column by column, as a search reads them.
    runs: Vec<[u16; 2]>,
}

impl Grid {
    /// `is_free(x, y)` counts y upwards. `None` if no cell is free.
    pub fn new(
        [width, height]: [usize; 2],
        is_free: impl Fn(usize, usize) -> bool,
        resolution: f32,
        [x, y, yaw]: [f32; 3],
    ) -> Option<Self> {
        let cells = (0..height)
            .flat_map(|y| (0..width).map(move |x| [x, y]))
            .filter(|&[x, y]| is_free(x, y));
        let span = |(low, high): ([usize; 2], [usize; 2]), (cell, _): ([usize; 2], _)| {
            ([0, 1].map(|i| low[i].min(cell[i])), [0, 1].map(|i| high[i].max(cell[i])))
        };
        let (low, high) = cells.map(|cell| (cell, cell)).reduce(span)?;
        let size @ [columns, rows] = [0, 1].map(|i| high[i] - low[i] + 3);
        let inside =
            |x: usize, y: usize| (1..columns - 1).contains(&x) && (1..rows - 1).contains(&y);
        let free: Vec<bool> = (0..rows * columns)
            .map(|i| (i % columns, i / columns))
            .map(|(x, y)| inside(x, y) && is_free(low[0] + x - 1, low[1] + y - 1))
            .collect();

        let jumps: Vec<f32> = (0..4).flat_map(|quadrant| jumps(&free, size, quadrant)).collect();
        let margin = |cell: usize| {
            (0..4).map(|q| jumps[q * free.len() + cell].to_bits() & LONGEST).min().unwrap_or(0)
                as f32
                - 1.0
        };
        let mut runs = vec![[0u16; 2]; free.len()];
        for (x, mirror) in (1..columns - 1).zip((1..columns - 1).rev()) {
            for y in 0..rows {
                if free[y * columns + x] {
                    runs[x * rows + y][0] = runs[(x - 1) * rows + y][0].saturating_add(1);
                }
                if free[y * columns + mirror] {
                    runs[mirror * rows + y][1] = runs[(mirror + 1) * rows + y][1].saturating_add(1);
                }
            }
        }
        let (sin, cos) = sin_cos(yaw);
        let whole = Self {
            size,
            origin: [x, y],
            direction: [cos, sin],
            resolution,
            margins: (0..free.len()).map(margin).collect(),
            jumps,
            runs,
        };
        Some(Self { origin: whole.to_world(low.map(|cell| cell as f32 - 1.0)), ..whole })
    }

    /// Columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    pub fn is_free(&self, x: usize, y: usize) -> bool {
        self.runs[x * self.size[1] + y][0] > 0
    }

    fn to_world(&self, [x, y]: Point) -> Point {
        let [cos, sin] = self.direction.map(|part| part * self.resolution);
        [self.origin[0] + x * cos - y * sin, self.origin[1] + x * sin + y * cos]
    }

    /// Its corners in the world: lower left, lower right, upper left, upper right.
    pub fn corners(&self) -> [Point; 4] {
        let [width, height] = self.size.map(|cells| cells as f32);
        [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]]
            .map(|corner| self.to_world(corner))
    }

    #[inline(always)]
    fn turn_in<L: Lanes>(&self, [x, y]: [L; 2], scale: f32) -> [L; 2] {
        let (cos, sin) = (self.direction[0] * scale, self.direction[1] * scale);
        [x.mul_add(cos, y * sin), y.mul_add(cos, x * -sin)]
    }

    #[inline(always)]
    fn to_cells<L: Lanes>(&self, [x, y]: [L; 2]) -> [L; 2] {
        self.turn_in([x - self.origin[0], y - self.origin[1]], 1.0 / self.resolution)
    }

    /// The column or row that a coordinate lies in. Anything off the map, or NaN, is on its border.
    #[inline(always)]
    fn floor<L: Lanes>(&self, coordinate: L, axis: usize) -> L {
        L::from_index(L::splat(0.0).max(coordinate).min(self.size[axis] as f32 - 1.0).to_index())
    }

    /// A distance that is clear all around a point.
    #[inline(always)]
    pub fn margin<L: Lanes>(&self, point: [L; 2]) -> L {
        let [x, y] = self.to_cells(point);
        L::gather(
            &self.margins,
            self.floor(y, 1).mul_add(self.size[0] as f32, self.floor(x, 0)).to_index(),
        ) * self.resolution
    }

    /// The distance to the nearest blocked cell. Past `enough` it may be too small, down to that.
    #[inline(always)]
    pub fn clearance<L: Lanes>(&self, point: [L; 2], enough: f32) -> L {
        let ([x, y], enough) = (self.to_cells(point), enough / self.resolution);
        let (column, row) = (self.floor(x, 0), self.floor(y, 1));
        let mut clear =
            L::gather(&self.margins, row.mul_add(self.size[0] as f32, column).to_index());
        if L::any(clear.lt(enough)) {
            for lane in 0..L::LEN {
                if clear.lanes()[lane] < enough {
                    let cell = [column.lanes()[lane] as usize, row.lanes()[lane] as usize];
                    clear.lanes_mut()[lane] =
                        self.search([x.lanes()[lane], y.lanes()[lane]], cell, enough);
                }
            }
        }
        clear * self.resolution
    }

    /// The exact distance in cells, up to `enough`, by the nearest blocked cell of each row.
    #[inline(always)]
    fn search(&self, [x, y]: Point, [column, row]: [usize; 2], enough: f32) -> f32 {
        let (reach, within) = (enough as usize + 1, x - column as f32);
        let (first, end) = (row.saturating_sub(reach), self.size[1].min(row + reach + 1));
        // Squares order as their bits do, and a minimum of integers vectorises.
        let mut least = (enough * enough).to_bits();
        for (other, &[left, right]) in
            (first as i32..end as i32).zip(&self.runs[column * self.size[1]..][first..end])
        {
            let dx = Math::clamp(
                Math::min(within + f32::from(left) - 1.0, f32::from(right) - within),
                0.0,
                enough,
            );
            let dy = Math::max((y - other as f32 - 0.5).abs() - 0.5, 0.0);
            least = least.min((dx * dx + dy * dy).to_bits());
        }
        if self.is_free(column, row) { f32::from_bits(least).sqrt() } else { 0.0 }
    }

    /// How far a ray goes, up to `range`.
    #[inline(always)]
    pub fn cast<L: Lanes>(&self, origin: [L; 2], direction: [L; 2], range: L) -> L {
        let ([x, y], [dx, dy]) = (self.to_cells(origin), self.turn_in(direction, 1.0));
        let (west, south, cells) = (dx.lt(0.0), dy.lt(0.0), self.margins.len() as u32);
        let offset = |yes, by: u32| L::select(yes, f32::from_bits(by), 0.0).to_bits();
        let table = offset(west, cells).wrapping_add(offset(south, 2 * cells));
        let (nudged_x, nudged_y) =
            (x + L::select(west, -NUDGE, NUDGE), y + L::select(south, -NUDGE, NUDGE));
        // The ray's length per cell along each axis, and the edge of a cell that it enters by.
        let (pace_x, pace_y) =
            (L::splat(1.0) / dx.abs().max(1e-9), L::splat(1.0) / dy.abs().max(1e-9));
        let (sign_x, sign_y) = (L::select(west, -1.0, 1.0), L::select(south, -1.0, 1.0));
        let (from_x, from_y) = (x - L::indicator(west), y - L::indicator(south));

        let (limit, mut length) = (range / self.resolution, L::splat(0.0));
        loop {
            let column = self.floor(dx.mul_add(length, nudged_x), 0);
            let row = self.floor(dy.mul_add(length, nudged_y), 1);
            let cell = row.mul_add(self.size[0] as f32, column).to_index();
            // A ray that is done reads the first entry, which is in the cache.
            let entry = L::select(length.lt(limit), L::from_bits(cell.wrapping_add(table)), 0.0);
            let jump = L::gather(&self.jumps, entry.to_bits()).to_bits();
            let square = L::from_index(jump & LONGEST.into());
            let (wide, tall) = (
                L::from_index(jump.shift_right(10) & LONGEST.into()),
                L::from_index(jump.shift_right(20)),
            );

            let (entry_x, entry_y) = ((column - from_x) * sign_x, (row - from_y) * sign_y);
            let by_wide = ((entry_x + wide) * pace_x).min((entry_y + square) * pace_y);
            let by_tall = ((entry_x + square) * pace_x).min((entry_y + tall) * pace_y);
            let exit = by_wide.max(by_tall);
            let moves = square.gt(0.0) & length.lt(limit) & exit.gt(length);
            length = L::select(moves, exit, length);
            if !L::any(moves & length.lt(limit)) {
                return L::select(length.lt(limit), length * self.resolution, range);
            }
        }
    }
}

/// One quadrant's table. Bit 0 of `quadrant` means towards smaller x, and bit 1 towards smaller y.
fn jumps(free: &[bool], [columns, rows]: [usize; 2], quadrant: usize) -> Vec<f32> {
    // The cell that is x and y away from the corner that the quadrant heads for.
    let at = |x: usize, y: usize| {
        (if quadrant & 2 != 0 { y } else { rows - 1 - y }) * columns
            + if quadrant & 1 != 0 { x } else { columns - 1 - x }
    };
    let (mut squares, mut words) = (vec![0u32; free.len()], vec![0u32; free.len()]);
    // For each row and column, the squares passed that are smaller than all since, with their places.
    let (mut in_columns, mut in_row) = (vec![Vec::new(); columns], Vec::new());
    let stretch = |passed: &mut Vec<(u32, u32)>, square: u32, place: usize| {
        while passed.pop_if(|(other, _)| *other >= square).is_some() {}
        let free_run = place as u32 - passed.last().map_or(0, |&(_, place)| place);
        passed.push((square, place as u32));
        (square + free_run).saturating_sub(1).min(LONGEST)
    };
    for y in 0..rows {
        in_row.clear();
        for (x, in_column) in in_columns.iter_mut().enumerate() {
            let cell = at(x, y);
            if free[cell] {
                squares[cell] = (1 + squares[at(x - 1, y)]
                    .min(squares[at(x, y - 1)])
                    .min(squares[at(x - 1, y - 1)]))
                .min(LONGEST);
            }
            let (wide, tall) =
                (stretch(&mut in_row, squares[cell], x), stretch(in_column, squares[cell], y));
            words[cell] = if free[cell] { squares[cell] | wide << 10 | tall << 20 } else { 0 };
        }
    }
    words.into_iter().map(f32::from_bits).collect()
}
