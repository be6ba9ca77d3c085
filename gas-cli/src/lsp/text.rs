//! One version of a file's text, and the protocol's places in it.

use std::ops::Range;
use std::sync::OnceLock;

use lsp_types::Position;

use super::syntax::Tree;

/// As the loader has it, so that both count bytes alike: no byte-order mark, and lines that end in `\n`.
#[derive(Debug)]
pub struct Text {
    pub content: String,
    line_starts: Vec<usize>,
    /// The columns that a byte-order mark takes up, in an editor that sends it.
    mark: usize,
    tree: OnceLock<Tree>,
}

impl Text {
    pub fn new(written: &str) -> Self {
        let unmarked = written.trim_start_matches('\u{feff}');
        let content = unmarked.replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = [0].into_iter().chain(content.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mark = written[..written.len() - unmarked.len()].chars().count();
        Self { content, line_starts, mark, tree: OnceLock::new() }
    }

    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::parse(&self.content))
    }

    fn hidden_columns(&self, line: usize) -> usize {
        if line == 0 { self.mark } else { 0 }
    }

    /// A place past the end of its line is that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.content.len() };
        let mut column = self.hidden_columns(position.line as usize);
        let is_there = |character: char| {
            column += character.len_utf16();
            character == '\n' || column > position.character as usize
        };
        self.content[start..].find(is_there).map_or(self.content.len(), |at| start + at)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.content.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let column = self.hidden_columns(line) + self.content[self.line_starts[line]..offset].encode_utf16().count();
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn part(&self, bytes: Range<usize>) -> &str {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.content.floor_char_boundary(at));
        self.content.get(start..end).unwrap_or_default()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        (self.mark, &self.content) == (other.mark, &other.content)
    }
}
