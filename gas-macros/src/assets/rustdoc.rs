//! Putting a designer's text into rustdoc.

/// `summary` is Markdown. The description is not, so it can make no doctest, link or HTML.
pub fn described(summary: &str, description: Option<&str>) -> String {
    let mut doc = summary.to_owned();
    // Indentation would start a block of code.
    for line in description.unwrap_or_default().split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        doc.push_str("\n\n");
        for character in line.chars() {
            if character.is_ascii_punctuation() {
                doc.push('\\');
            }
            doc.push(if character.is_control() { ' ' } else { character });
        }
    }
    doc
}
