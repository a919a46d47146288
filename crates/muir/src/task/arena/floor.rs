//! Where a robot fits and what it can reach, on a lattice of points.
//!
//! A point is open only if it is so clear that the robot can go straight to any open neighbour.
//! So what this calls reachable always is; a gap under 1.7 robots wide may count as closed.

use super::geometry::{Segment, Shapes, distance, is_inside, to_disc};
use super::room::Room;
use crate::lanes::vectorized;
use crate::task::scene::Point;

const MOST_POINTS: f32 = 1e6;
/// Points of padding, so that no neighbour is out of bounds.
const BORDER: usize = 2;
/// Steps cost 5, 7 or 11 for lengths of 1, √2 and √5, which gives distances within 2%.
const STEPS: [(isize, isize, u32); 4] = [(1, 0, 5), (1, 1, 7), (2, 1, 11), (1, 2, 11)];
const UNREACHED: u32 = u32::MAX;

#[derive(Clone)]
pub struct Floor {
    origin: Point,
    spacing: f32,
    columns: usize,
    /// How clear an open point is.
    clearance: f32,
    open: Vec<bool>,
}

/// How far each point of a floor is from one of them.
pub struct Distances {
    /// 0 for a closed point, and one more than the cost for a reached one.
    costs: Vec<u32>,
    /// The points that were reached.
    pub reached: Vec<u32>,
}

impl Floor {
    pub fn new(room: &Room, radius: f32) -> Self {
        let sizes = [0, 1].map(|axis| room.max[axis] - room.min[axis]);
        let spacing = (0.7 * radius).max((sizes[0] * sizes[1] / MOST_POINTS).sqrt());
        let [columns, rows] = sizes.map(|size| (size / spacing) as usize + 1 + 2 * BORDER);
        let origin = room.min.map(|low| low - BORDER as f32 * spacing);
        // The longest step is √5 spacings, and its middle is the closest that it can come to anything.
        let clearance = (radius * radius + 1.25 * spacing * spacing).sqrt();
        let mut floor = Self { origin, spacing, columns, clearance, open: Vec::new() };
        let is_open = |point: Point| {
            let inside =
                (0..2).all(|axis| room.min[axis] < point[axis] && point[axis] < room.max[axis]);
            inside
                && room
                    .grid
                    .as_ref()
                    .is_none_or(|grid| grid.clearance(point, 1.01 * clearance) >= clearance)
        };
        floor.open = (0..columns * rows).map(|index| is_open(floor.point(index as u32))).collect();
        floor.block(&room.shapes);
        floor
    }

    pub fn point(&self, index: u32) -> Point {
        let cell = [index as usize % self.columns, index as usize / self.columns];
        [0, 1].map(|axis| self.origin[axis] + cell[axis] as f32 * self.spacing)
    }

    /// The points within `reach` of a rectangle.
    #[inline(always)]
    fn around(
        &self,
        [x1, y1, x2, y2]: [f32; 4],
        reach: f32,
    ) -> impl Iterator<Item = (usize, Point)> + use<> {
        let Self { origin, spacing, columns, .. } = *self;
        let range = |a: f32, b: f32, axis: usize, count: usize| {
            let place = |value: f32| (((value - origin[axis]) / spacing + 1.0) as usize).min(count);
            place(a.min(b) - reach)..place(a.max(b) + reach)
        };
        let (xs, ys) = (range(x1, x2, 0, columns), range(y1, y2, 1, self.open.len() / columns));
        ys.flat_map(move |y| {
            xs.clone().map(move |x| {
                (y * columns + x, [origin[0] + x as f32 * spacing, origin[1] + y as f32 * spacing])
            })
        })
    }

    /// Closes the points that these shapes come too near.
    pub fn block(&mut self, shapes: &Shapes) {
        let clearance = self.clearance;
        vectorized(
            #[inline(always)]
            || {
                for &disc @ [x, y, radius] in &shapes.discs {
                    for (index, point) in self.around([x, y, x, y], radius + clearance) {
                        self.open[index] &= to_disc(point, disc) >= clearance;
                    }
                }
                for ends in shapes.segments() {
                    let segment = Segment::new(ends);
                    for (index, point) in self.around(ends, clearance) {
                        self.open[index] &=
                            segment.squared_distance(point) >= clearance * clearance;
                    }
                }
            },
        );
        for corners in &shapes.polygons {
            let bounds =
                corners.iter().fold([f32::MAX, f32::MAX, f32::MIN, f32::MIN], |b, &[x, y]| {
                    [b[0].min(x), b[1].min(y), b[2].max(x), b[3].max(y)]
                });
            for (index, point) in self.around(bounds, 0.0) {
                self.open[index] = self.open[index] && !is_inside(corners, point);
            }
        }
    }

    /// The open point nearest to a place where the robot fits, if one is close enough to be on the
    /// same side of any wall.
    pub fn nearest(&self, place: Point) -> Option<u32> {
        self.nearest_of(place, |index| self.open[index])
    }

    fn nearest_of(&self, place @ [x, y]: Point, counts: impl Fn(usize) -> bool) -> Option<u32> {
        let reach = 1.7 * self.clearance;
        let near = self.around([x, y, x, y], reach).filter(|&(index, _)| counts(index));
        let gaps = near.map(|(index, point)| (distance(place, point), index as u32));
        gaps.filter(|&(gap, _)| gap <= reach)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, index)| index)
    }

    /// Dijkstra's method from an open point, with a bucket for each cost.
    pub fn distances(&self, from: u32) -> Distances {
        let mut costs: Vec<u32> =
            self.open.iter().map(|&open| if open { UNREACHED } else { 0 }).collect();
        let reached = self.spread(from, &mut costs);
        Distances { costs, reached }
    }

    fn spread(&self, from: u32, costs: &mut [u32]) -> Vec<u32> {
        let turns = |(x, y, cost): (isize, isize, u32)| {
            [(x, y), (-y, x), (-x, -y), (y, -x)].map(|(x, y)| (y * self.columns as isize + x, cost))
        };
        let (steps, mut buckets, mut reached) =
            (STEPS.map(turns), [const { Vec::new() }; 12], Vec::new());
        let (mut cost, mut waiting) = (1, 1);
        costs[from as usize] = cost;
        buckets[1].push(from);
        while waiting > 0 {
            while let Some(index) = buckets[cost as usize % 12].pop() {
                waiting -= 1;
                if costs[index as usize] != cost {
                    continue;
                }
                reached.push(index);
                for &(offset, step) in steps.as_flattened() {
                    let next = (index as usize).wrapping_add_signed(offset);
                    if cost + step < costs[next] {
                        costs[next] = cost + step;
                        buckets[(cost + step) as usize % 12].push(next as u32);
                        waiting += 1;
                    }
                }
            }
            cost += 1;
        }
        reached
    }

    /// The length of the shortest way to a place, in metres, if there is one.
    pub fn way(&self, distances: &Distances, place: Point) -> Option<f32> {
        let index = self.nearest_of(place, |index| distances.costs[index] > 0)?;
        let cost = Some(distances.costs[index as usize]).filter(|&cost| cost != UNREACHED)?;
        Some((cost - 1) as f32 / 5.0 * self.spacing)
    }

    /// The points of each area that is cut off from the others.
    pub fn areas(&self) -> Vec<Vec<u32>> {
        let mut costs: Vec<u32> =
            self.open.iter().map(|&open| if open { UNREACHED } else { 0 }).collect();
        (0..costs.len())
            .filter_map(|index| {
                (costs[index] == UNREACHED).then(|| self.spread(index as u32, &mut costs))
            })
            .collect()
    }

    /// How far from everything an open point is.
    pub fn clearance(&self) -> f32 {
        self.clearance
    }
}
