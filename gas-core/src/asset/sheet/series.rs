//! Finding one curve among a spreadsheet's titles, headings and notes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::grid::{Cell, Grid, Place, cell_name, label};
use super::number::{self, Mark};
use crate::asset::report::Report;
use crate::asset::tree::Word;
use crate::diagnostic::{SourceFile, Span, closest};
use crate::num::Num;

/// Labels of a line that sums the others up.
const SUMMARIES: [&str; 5] = ["total", "totals", "grand total", "sum", "average"];

pub(super) struct Request {
    pub heading: Word,
    pub is_row: bool,
    pub by: Option<Word>,
    pub decimals: Option<Mark>,
}

/// A grid, turned so that each point is a **line** and each curve is a **slot** in the lines.
struct Table<'t> {
    grid: &'t Grid,
    request: &'t Request,
    heading_line: usize,
    /// The mark that the table's other numbers show.
    usual_mark: OnceCell<Option<Mark>>,
}

/// Each point's input and result, with their cells. `None` after a report.
pub(super) fn read(
    readings: &[Grid],
    request: &Request,
    file: &SourceFile,
    report: &mut Report,
) -> Option<Vec<[(Num, Span); 2]>> {
    let mut tables = readings.iter().flat_map(|grid| {
        grid.places_of(&request.heading.text).iter().map(move |&(row, column)| {
            let (heading_line, slot) = if request.is_row { (column, row) } else { (row, column) };
            (Table { grid, request, heading_line, usual_mark: OnceCell::new() }, slot)
        })
    });
    // A title may be the same word as a heading, but stands alone.
    let found = tables.clone().find(|(table, _)| table.line(table.heading_line).nth(1).is_some());
    let Some((table, slot)) = found.or_else(|| tables.find(|(_, slot)| *slot == 1)) else {
        report_missing(readings, &request.heading, request.direction(), file, report);
        return None;
    };
    let errors = report.len();
    let points = table.points(table.input_slot(slot, file, report)?, slot, report);
    if points.is_empty() && report.len() == errors {
        let (heading, other) = (&request.heading, if request.is_row { "column" } else { "row" });
        let message = format!("the {} `{}` of `{}` has no numbers", request.direction(), heading.text, file.name);
        report.error(heading.span, message).help(format!("if it is a {other}, write `{other}: \"{}\"`", heading.text));
    }
    Some(points).filter(|points| !points.is_empty())
}

fn report_missing(readings: &[Grid], heading: &Word, direction: &str, file: &SourceFile, report: &mut Report) {
    let meant = closest(&heading.text, readings.iter().flat_map(Grid::headings));
    let help = match meant {
        _ if file.text.starts_with("PK") => "this is a workbook; save the sheet as CSV".into(),
        _ if file.text.contains(['\0', char::REPLACEMENT_CHARACTER]) => {
            "it is not UTF-8; save it as `CSV UTF-8`".into()
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "a curve stands under its heading, and cells are parted by commas, semicolons or tabs".into(),
    };
    report.error(heading.span, format!("`{}` has no {direction} `{}`", file.name, heading.text)).help(help);
}

impl Request {
    fn direction(&self) -> &'static str {
        if self.is_row { "row" } else { "column" }
    }
}

impl<'t> Table<'t> {
    fn place(&self, line: usize, slot: usize) -> Place {
        if self.request.is_row { (slot, line) } else { (line, slot) }
    }

    /// The cells of a row or a column, each with its place in that.
    fn across(&self, is_row: bool, nth: usize) -> Box<dyn Iterator<Item = (usize, &'t Cell)> + 't> {
        let (grid, range) = (self.grid, (nth, 0)..(nth + 1, 0));
        if is_row {
            return Box::new(grid.by_row.range(range).map(|(place, cell)| (place.1, cell)));
        }
        Box::new(grid.by_column.range(range).map(|(turned, place)| (turned.1, &grid.by_row[place])))
    }

    fn line(&self, line: usize) -> impl Iterator<Item = (usize, &'t Cell)> + use<'t> {
        self.across(!self.request.is_row, line)
    }

    /// The cells after a slot's heading.
    fn slot(&self, slot: usize) -> impl Iterator<Item = (usize, &'t Cell)> + use<'t> {
        let heading_line = self.heading_line;
        self.across(self.request.is_row, slot).filter(move |cell| cell.0 > heading_line)
    }

    fn slots_headed(&self, heading: &str) -> Vec<usize> {
        let turned = self.grid.places_of(heading).iter().map(|&(row, column)| self.place(row, column));
        turned.filter(|place| place.0 == self.heading_line).map(|place| place.1).collect()
    }

    /// That of `by`, or else of `Level`, or else the first.
    fn input_slot(&self, results: usize, file: &SourceFile, report: &mut Report) -> Option<usize> {
        let Request { heading, by, .. } = self.request;
        let (direction, name) = (self.request.direction(), |slot| cell_name(self.place(self.heading_line, slot)));
        if let [first, second, ..] = self.slots_headed(&heading.text)[..] {
            let cells = format!("{} and {}", name(first), name(second));
            report
                .error(heading.span, format!("`{}` heads two {direction}s of `{}`: {cells}", heading.text, file.name));
            return None;
        }
        let named = self.slots_headed(by.as_ref().map_or("Level", |by| &by.text)).first().copied();
        if let (Some(by), None) = (by, named) {
            report_missing(std::slice::from_ref(self.grid), by, direction, file, report);
            return None;
        }
        let is_number = |cell: &Cell| [Mark::Point, Mark::Comma].iter().any(|&it| number::read(&cell.text, it).is_ok());
        let first_point = self.slot(results).find(|cell| is_number(cell.1)).map_or(self.heading_line, |cell| cell.0);
        // Above a table of rows, a title stands among the headings with nothing after it.
        let first_of = |line| self.line(line).map(|cell| cell.0).find(|&slot| self.slot(slot).next().is_some());
        let first = first_of(self.heading_line).into_iter().chain(first_of(first_point)).min();
        let slot = named.or(first).unwrap_or(results);
        if slot == results && first_point != self.heading_line {
            let message = format!("`{}` is the {direction} of the inputs in `{}`", heading.text, file.name);
            report.error(heading.span, message).help(format!("name the inputs' {direction} with `by`"));
            return None;
        }
        Some(slot)
    }

    fn points(&self, inputs: usize, results: usize, report: &mut Report) -> Vec<[(Num, Span); 2]> {
        let (mut points, heading) = (BTreeMap::new(), label(&self.request.heading.text));
        let last_heading = self.line(self.heading_line).last().map_or(0, |cell| cell.0);
        for (line, result) in self.slot(results).filter(|_| inputs != results) {
            let [x, y] = [inputs, results].map(|slot| self.place(line, slot));
            let input = self.grid.by_row.get(&x);
            let has_digit = |cell: &Cell| cell.text.contains(|it: char| it.is_ascii_digit());
            let is_note = !has_digit(result) && !input.is_some_and(has_digit);
            let is_summary = input.is_some_and(|it| SUMMARIES.contains(&label(&it.text).trim_end_matches(':')));
            if is_note || is_summary || label(&result.text) == heading {
                continue;
            }
            if input.is_none() {
                let message = format!("cell {} has a result, but {} has no input for it", cell_name(y), cell_name(x));
                report.error(result.span, message);
                continue;
            }
            self.check_for_split_number(x.0, last_heading, report);
            let (Some(input), Some(result)) = (self.number(x, inputs, report), self.number(y, inputs, report)) else {
                continue;
            };
            if let Some((first, _)) = points.insert(input.0, (x, [input, result])) {
                let cells = format!("{} and {}", cell_name(first), cell_name(x));
                report.error(input.1, format!("cells {cells} both give the input {}", input.0));
            }
        }
        points.into_values().map(|point| point.1).collect()
    }

    /// A comma that was typed into a number makes two cells of it, and moves the rest of the row along.
    fn check_for_split_number(&self, row: usize, last_heading: usize, report: &mut Report) {
        let beyond = (row, last_heading + 1);
        let cell = self.grid.by_row.get(&beyond).filter(|_| self.grid.separator == b',' && !self.request.is_row);
        if let Some(cell) = cell.filter(|cell| number::read(&cell.text, Mark::Point).is_ok()) {
            report.error(cell.span, format!("cell {} has a number but no heading", cell_name(beyond))).help(
                "between commas, a number with a comma needs quotes, as in \"1,5\"; or give this column a heading",
            );
        }
    }

    fn usual_mark(&self, inputs: usize) -> Option<Mark> {
        *self.usual_mark.get_or_init(|| {
            let cells = self.slot(inputs).flat_map(|(line, _)| self.line(line));
            let mut marks = cells.filter_map(|(_, cell)| number::only_mark(&cell.text));
            marks.next().filter(|&first| marks.all(|other| other == first))
        })
    }

    fn number(&self, place: Place, inputs: usize, report: &mut Report) -> Option<(Num, Span)> {
        let (Cell { text, span }, name) = (&self.grid.by_row[&place], cell_name(place));
        let [with_point, with_comma] = [Mark::Point, Mark::Comma].map(|mark| number::read(text, mark));
        let mark = match (self.request.decimals, with_point, with_comma) {
            (None, Ok(one), Ok(other)) if one != other => self.usual_mark(inputs).or_else(|| {
                report
                    .error(*span, format!("cell {name} is `{text}`, which could be {one} or {other}"))
                    .help("give the curve `decimals: Point` or `decimals: Comma`");
                None
            })?,
            (given, ..) => given.or(number::only_mark(text)).unwrap_or(Mark::Point),
        };
        let value = if mark == Mark::Point { with_point } else { with_comma };
        let shown = &text[..text.floor_char_boundary(40)];
        let problem = match value {
            Ok(value) => return Some((value, *span)),
            Err(error) => report.error(*span, format!("cell {name} is `{shown}`, which is {error}")),
        };
        if text.contains(char::REPLACEMENT_CHARACTER) {
            problem.help("the file is not UTF-8; save it as `CSV UTF-8`");
        } else if text.starts_with('=') {
            problem.help("save the values of the formulas, and not the formulas");
        } else if number::only_mark(text).is_some() {
            problem.help("it does not fit the curve's `decimals`");
        }
        None
    }
}
