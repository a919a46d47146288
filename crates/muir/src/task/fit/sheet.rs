//! A table of numbers, as spreadsheets and scripts save it.

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::choice;
use crate::text::suggest;

choice! {
    /// What stands between a number's whole part and its fraction. The other mark groups thousands.
    pub enum Decimal {
        /// As in 1.5.
        Point = "point",
        /// As in 1,5.
        Comma = "comma",
    }
}

pub struct Sheet<'a> {
    text: &'a str,
    delimiter: u8,
    /// Empty for a column that has none.
    names: Vec<String>,
    /// Rows before the numbers.
    skipped: usize,
}

/// The rows that are not blank.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord, String>> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().map(|row| row.map_err(|cause| cause.to_string()));
    rows.filter(|row| !row.as_ref().is_ok_and(|row| filled(row) == 0))
}

/// The line that a row starts on. Its position may lie before the line ends above it.
fn line(text: &str, row: &StringRecord) -> usize {
    let rest = text
        .get(row.position().map_or(0, |position| position.byte() as usize)..)
        .unwrap_or_default();
    let before = &text[..text.len() - rest.trim_start_matches(['\r', '\n']).len()];
    1 + before.replace("\r\n", "\n").matches(['\r', '\n']).count()
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The number in a cell, if it is one with this decimal mark.
fn number(cell: &str, decimal: Decimal) -> Option<f64> {
    if let Some(truth) = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)) {
        return Some(truth as f64);
    }
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let cell = cell.replace('−', "-");
    let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}']).collect();
    let leading = groups[0].trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&leading.len())
        && !leading.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let point = if cell.contains(mark) { "." } else { "" };
    let value: f64 = format!("{}{point}{fraction}", groups.concat()).parse().ok()?;
    // Squares of larger numbers would overflow.
    ((groups.len() == 1 || is_grouped) && value.abs() <= 1e15).then_some(value)
}

impl<'a> Sheet<'a> {
    /// Finds the delimiter and the heading. Titles of one cell above the heading are passed over.
    pub fn parse(text: &'a str, heading: Option<bool>) -> Result<Self, String> {
        let start = |delimiter: u8| {
            let mut rows = rows(text, delimiter).take(100).map_while(Result::ok).enumerate();
            let (titles, first) = rows.find(|(_, row)| filled(row) > 1)?;
            let fitting = rows.filter(|(_, row)| row.len() == first.len()).count();
            Some((fitting + titles.min(fitting), delimiter, titles, first))
        };
        // The last wins a tie, since commas may also stand inside numbers.
        let best = [b',', b';', b'\t'].into_iter().filter_map(start).max_by_key(|start| start.0);
        let (_, delimiter, titles, first) =
            best.ok_or("no row has two cells; columns are split by commas, semicolons or tabs")?;
        let cells = || first.iter().filter(|cell| !cell.is_empty());
        let numbers = cells()
            .filter(|cell| number(cell, Decimal::Point).or(number(cell, Decimal::Comma)).is_some())
            .count();
        // pandas heads columns that have no names with 0, 1, 2 and so on.
        let is_counting = cells().enumerate().all(|(index, cell)| cell == index.to_string());
        let has_heading = match heading {
            Some(given) => given,
            None if numbers == 0 => true,
            None if numbers == filled(&first) && !is_counting => false,
            None => {
                return Err(format!(
                    "line {} could be a heading or a row of data; set task.heading to true or false",
                    line(text, &first)
                ));
            }
        };
        let width = first
            .iter()
            .collect::<Vec<_>>()
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1);
        let name = |(index, cell): (usize, &str)| {
            if has_heading { cell.into() } else { format!("column {}", index + 1) }
        };
        let names = first.iter().take(width).enumerate().map(name).collect();
        Ok(Self { text, delimiter, names, skipped: titles + usize::from(has_heading) })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| !name.is_empty())
    }

    fn place(&self, name: &str) -> Result<usize, String> {
        match Vec::from_iter((0..self.names.len()).filter(|&place| self.names[place] == name))[..] {
            [place] => Ok(place),
            [] => Err(format!(
                "no column is named {name:?}; {}",
                suggest(name, self.names().map(String::as_str))
            )),
            _ => Err(format!("two columns are named {name:?}; rename one")),
        }
    }

    /// These columns of every row, in 32-bit floats.
    pub fn numbers(
        &self,
        columns: &[String],
        decimal: Option<Decimal>,
    ) -> Result<Vec<Vec<f32>>, String> {
        let rows = self.exact(columns, decimal)?;
        for (index, name) in columns.iter().enumerate() {
            let [low, high] = [f64::min, f64::max]
                .map(|end| rows.iter().map(|row| row[index]).reduce(end).unwrap_or(0.0));
            if high > low && high - low < 1e-4 * high.abs().max(low.abs()) {
                return Err(format!(
                    "column {name:?} runs from {low} to {high}, too narrowly for 32-bit floats; subtract {low} from it"
                ));
            }
        }
        Ok(rows.iter().map(|row| row.iter().map(|&value| value as f32).collect()).collect())
    }

    /// The decimal mark is the one that reads them all.
    fn exact(&self, columns: &[String], decimal: Option<Decimal>) -> Result<Vec<Vec<f64>>, String> {
        let places: Vec<usize> =
            columns.iter().map(|name| self.place(name)).collect::<Result<_, _>>()?;
        let read = |decimal| self.read(&places, decimal);
        let is_plain = self.delimiter == b',' && !self.text.contains('"');
        if let Some(decimal) = decimal.or(is_plain.then_some(Decimal::Point)) {
            return read(decimal).map_err(|(_, problem)| problem);
        }
        match (read(Decimal::Point), read(Decimal::Comma)) {
            (Ok(point), Ok(comma)) => {
                match point.iter().flatten().zip(comma.iter().flatten()).find(|(a, b)| a != b) {
                    Some((a, b)) => Err(format!(
                        "a cell could be {a} or {b}; set task.decimal to \"point\" or \"comma\""
                    )),
                    None => Ok(point),
                }
            }
            (Ok(rows), _) | (_, Ok(rows)) => Ok(rows),
            (Err(point), Err(comma)) => Err(if comma.0 > point.0 { comma.1 } else { point.1 }),
        }
    }

    /// An error comes with the count of cells that were read before it.
    fn read(&self, places: &[usize], decimal: Decimal) -> Result<Vec<Vec<f64>>, (usize, String)> {
        let mut table = Vec::new();
        for row in rows(self.text, self.delimiter).skip(self.skipped) {
            let done = table.len() * places.len();
            let row = row.map_err(|problem| (done, problem))?;
            let line = || line(self.text, &row);
            let holds_a_row = |cell: &str| {
                cell.split(['\r', '\n'])
                    .skip(1)
                    .any(|line| line.split(char::from(self.delimiter)).count() >= self.names.len())
            };
            if row.iter().any(holds_a_row) {
                return Err((
                    done,
                    format!(
                        "line {}: a quote is not closed, and takes in the rows after it",
                        line()
                    ),
                ));
            }
            // A first column with no name is a table's index.
            let is_stray = |&(place, cell): &(usize, &str)| {
                place > 0 && !cell.is_empty() && self.names.get(place).is_none_or(String::is_empty)
            };
            if let Some((place, cell)) = row.iter().enumerate().find(is_stray) {
                return Err((
                    done,
                    format!(
                        "line {}: {cell:?} is in column {}, which the first row leaves empty",
                        line(),
                        place + 1
                    ),
                ));
            }
            let cell = |(index, &place): (usize, &usize)| {
                let (cell, name) = (row.get(place).unwrap_or_default(), &self.names[place]);
                number(cell, decimal).ok_or_else(|| {
                    let found = if cell.is_empty() { "an empty cell".into() } else { format!("{cell:.40?}") };
                    (done + index, format!("line {}, column {name:?}: expected a number within ±1e15, found {found}; mend the row, or choose other columns with task.inputs and task.targets", line()))
                })
            };
            table.push(places.iter().enumerate().map(cell).collect::<Result<_, _>>()?);
        }
        if table.is_empty() { Err((0, "it has no rows of numbers".into())) } else { Ok(table) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<Vec<Vec<f32>>, String> {
        let sheet = Sheet::parse(text, None)?;
        sheet.numbers(&Vec::from_iter(sheet.names().cloned()), None)
    }

    #[test]
    fn a_table_reads_alike_however_it_was_saved() {
        for text in [
            "x,y\n0.5,1200\n-2,1",
            "0.5,1200\r\n-2,1\r\n",
            "x;y\n0,5;1200\n−2;1\n",
            "0,5;1200\n-2;1\n",
            "sep=;\nx;y;\n0,5;1.200;\n;;\n-2;TRUE;\n",
            "Results, spring\n\nx\ty\n0.5\t1,200\n-2\t1\n",
            "Results,,\n,,\n,x,y\n0, 0.5 ,\"1,200\"\n1,-2e0,+1\n\n",
            "\"x\",\"y\"\n\"0,5\",\"1 200\"\n\"-2\",\"1\"",
        ] {
            assert_eq!(read(text), Ok(vec![vec![0.5, 1200.0], vec![-2.0, 1.0]]), "{text:?}");
        }
    }

    #[test]
    fn a_doubtful_table_is_refused_with_the_cause() {
        for (text, cause) in [
            ("x;y\n1.200;3", "could be 1.2 or 1200"),
            (
                "x,y\n1,2\n3,\n",
                "line 3, column \"y\": expected a number within ±1e15, found an empty cell",
            ),
            ("x,y\n1,2\nTotal,2", "line 3, column \"x\""),
            ("x;y\n0,5;2\n0.5;2", "line 3"),
            ("x,y\n1,NaN", "found \"NaN\""),
            ("x,y\n1,5%", "found \"5%\""),
            ("x,y\n1,2,5", "line 2: \"5\" is in column 3"),
            ("x,x\n1,2", "two columns"),
            ("x,y\r\n1,2\r\n\r\n3,?\r\n", "line 4,"),
            ("x,y\r1,2\r3,?", "line 3,"),
            ("0,1,2\n5,6,7", "task.heading"),
            ("NA,1\n5,6", "task.heading"),
            (",3,1\n5,6,7", "line 1, column \"column 1\""),
            ("x,y\n1,\"2\n3,4\n", "line 2: a quote"),
            ("t,y\n1700000000,0\n1700000099,1", "subtract 1700000000"),
            ("x,y\n", "no rows"),
            ("1 2\n3 4", "no row has two cells"),
        ] {
            assert!(
                read(text).is_err_and(|problem| problem.contains(cause)),
                "{text:?}: {:?}",
                read(text)
            );
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_gives_an_even_finite_table_or_an_error(text in "[-0-9xe.,;\" \t\r\n−]{0,40}") {
            let rows = read(&text).unwrap_or_default();
            prop_assert!(rows.iter().all(|row| row.len() == rows[0].len() && row.iter().all(|value| value.is_finite())));
        }
    }
}
