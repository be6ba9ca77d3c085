//! What a word means, quoted from the language reference.
//!
//! A *topic* says where to look: `page#Heading`, or `page#Heading#needle` for only those rows and paragraphs under the
//! heading that contain the needle. The needle `|` asks for rows about the word, and for no mere mention of it.

use std::sync::LazyLock;

macro_rules! pages {
    ($($name:literal)*) => { [$(($name, include_str!(concat!(env!("GAS_REFERENCE"), "/", $name, ".md")))),*] };
}

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let pages = pages! {
        "README" "abilities" "attributes" "descriptions" "effects" "extensions" "formulas" "scenarios" "signals" "space"
        "steps" "talents"
    };
    pages.into_iter().flat_map(|(page, text)| sections(page, text)).collect()
});

struct Section {
    page: &'static str,
    heading: String,
    passages: Vec<Passage>,
}

/// A row of a table, a paragraph or an item of a list.
struct Passage {
    /// The words that a row is about. In a table of a field's choices, that field is one.
    subjects: Vec<&'static str>,
    /// A row keeps its `|`s, so that a needle can ask for rows.
    written: String,
    shown: String,
}

/// In Markdown. The first topic that has rows about `word`, or else a passage that mentions it, decides.
pub fn meaning(topics: &[&str], word: &str) -> Option<String> {
    topics.iter().find_map(|topic| {
        let mut parts = topic.splitn(3, '#');
        let (page, heading, needle) = (parts.next()?, parts.next()?, parts.next().unwrap_or_default());
        let section = SECTIONS.iter().find(|section| section.page == page && section.heading == heading)?;
        let passages = || section.passages.iter().filter(|passage| passage.written.contains(needle));
        let mut found: Vec<&Passage> = passages().filter(|passage| passage.subjects.contains(&word)).collect();
        if found.is_empty() {
            found.push(passages().find(|passage| needle != "|" && mentions(&passage.written, word))?);
        }
        let shown = found.iter().map(|passage| &*passage.shown).chain(pointed_to(page, found[0]));
        Some(without_links(&shown.collect::<Vec<_>>().join("\n\n")))
    })
}

/// The opening of the section that a row leaves the explaining to.
fn pointed_to(page: &str, row: &Passage) -> Option<&'static str> {
    let link = row.written.split_once(" | [")?.1.split_once("](")?.1.strip_suffix(") |")?;
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let page = file.strip_suffix(".md").unwrap_or(page);
    let is_named = |heading: &str| anchor.is_empty() || heading.to_lowercase().replace(' ', "-") == anchor;
    let opening =
        SECTIONS.iter().find(|section| section.page == page && is_named(&section.heading))?.passages.first()?;
    (!opening.written.starts_with('|') && !opening.written.ends_with(':')).then_some(&opening.shown)
}

fn sections(page: &'static str, text: &'static str) -> Vec<Section> {
    let (mut sections, mut in_example) = (Vec::new(), false);
    let lines = text.lines().filter(|line| {
        in_example ^= line.starts_with("```");
        !in_example && !line.starts_with("```")
    });
    for block in lines.collect::<Vec<_>>().split(|line| line.is_empty()) {
        match (block, sections.last_mut()) {
            ([heading], _) if heading.starts_with('#') => {
                let heading = heading.trim_start_matches(['#', ' ']).replace('`', "");
                sections.push(Section { page, heading, passages: Vec::new() });
            }
            ([header, _, rows @ ..], Some(section)) if header.starts_with('|') => {
                section.passages.extend(table(header, rows));
            }
            (lines, Some(section)) => {
                section.passages.extend(lines.chunk_by(|_, next| !next.starts_with("- ")).map(paragraph));
            }
            (_, None) => {}
        }
    }
    sections
}

fn paragraph(lines: &[&str]) -> Passage {
    let written = lines.iter().map(|line| line.trim_start_matches("- ").trim()).collect::<Vec<_>>().join(" ");
    Passage { subjects: Vec::new(), shown: written.clone(), written }
}

fn table(header: &'static str, rows: &[&'static str]) -> Vec<Passage> {
    /// Columns that need no label.
    const PLAIN: [&str; 12] =
        ["Meaning", "Does", "Gives", "Is", "Answer", "Holds", "Because", "Changes", "Choices", "Figure", "In", ""];
    let cells = |row: &'static str| row.trim_matches('|').split('|').map(str::trim).collect::<Vec<_>>();
    let (labels, mut above) = (cells(header), "");
    let passage = |row: &&'static str| {
        let mut cells = cells(row);
        // An empty first cell carries on from the row above.
        above = if cells[0].is_empty() { above } else { cells[0] };
        cells[0] = above;
        let labelled = labels.iter().zip(&cells).skip(1).filter(|(_, cell)| !cell.is_empty());
        let parts = labelled
            .map(|(label, &cell)| if PLAIN.contains(label) { cell.into() } else { format!("*{label}:* {cell}") });
        Passage {
            subjects: subjects(above).chain(subjects(labels[0]).filter(|_| labels[0].ends_with('`'))).collect(),
            written: format!("| {} |", cells.join(" | ")),
            shown: [above.to_owned()].into_iter().chain(parts).collect::<Vec<_>>().join("  \n"),
        }
    };
    rows.iter().map(passage).collect()
}

fn code_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// `has` of `a.has(Tag)`, and `free` of `free: true`. A cell that starts in plain words has none.
fn subjects(cell: &str) -> impl Iterator<Item = &str> {
    let code = code_in(cell).filter(|_| cell.starts_with(['`', '*']));
    code.filter_map(|code| code.split(['(', ':', ' ']).next()?.rsplit('.').next())
}

fn mentions(text: &str, word: &str) -> bool {
    code_in(text).flat_map(|code| code.split(|it: char| !it.is_alphanumeric() && it != '_')).any(|it| it == word)
}

/// An editor could not follow them.
fn without_links(mut markdown: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = markdown.split_once("](") {
        let (lead, label) = before.rsplit_once('[').unwrap_or((before, ""));
        plain.extend([lead, label]);
        markdown = after.split_once(')').map_or("", |(_, rest)| rest);
    }
    plain + markdown
}
