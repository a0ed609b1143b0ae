//! HTML and XML-style tags. Unlike in CommonMark, a name may contain `_`, `:` and `.`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TagKind {
    Opening,
    Closing,
    SelfClosing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag<'a> {
    pub(crate) kind: TagKind,
    pub(crate) name: &'a str,
    /// From `<` to `>`.
    pub(crate) source: &'a str,
}

/// The name of the tag that `text` starts with, whether or not the tag is terminated.
pub(crate) fn parse_tag_name(text: &str) -> Option<&str> {
    let text = text.strip_prefix('<')?.trim_prefix('/');
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-:.".contains(c));
    let is_delimited = rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n', '>']) || rest.starts_with("/>");
    (text.starts_with(char::is_alphabetic) && is_delimited).then(|| &text[..text.len() - rest.len()])
}

/// The tag that `text` starts with. Angle brackets around a link or a code span are prose, not a tag.
pub(crate) fn parse_tag(text: &str) -> Option<Tag<'_>> {
    let name = parse_tag_name(text)?;
    let (mut quote, mut previous) = (None, '<');
    let (end, _) = text.char_indices().skip(1).find(|&(_, c)| {
        match quote {
            Some(opener) if c == opener => quote = None,
            None if previous == '=' && matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        previous = c;
        quote.is_none() && matches!(c, '>' | '<' | '[' | '`')
    })?;
    let source = Some(&text[..=end]).filter(|source| source.ends_with('>'))?;
    let kind = match source {
        _ if source.starts_with("</") => TagKind::Closing,
        _ if source.ends_with("/>") => TagKind::SelfClosing,
        _ => TagKind::Opening,
    };
    Some(Tag { kind, name, source })
}

/// The tags of `line`, if it contains at least one and nothing else.
pub(crate) fn parse_tag_line(line: &str) -> Option<Vec<Tag<'_>>> {
    let (mut tags, mut rest) = (Vec::new(), line);
    loop {
        let tag = parse_tag(rest)?;
        tags.push(tag);
        rest = rest[tag.source.len()..].trim_ascii_start();
        if rest.is_empty() {
            return Some(tags);
        }
    }
}

/// The first tag in `text`, which is plain text and not Markdown.
pub fn find_tag(text: &str) -> Option<&str> {
    text.match_indices('<').find_map(|(offset, _)| parse_tag(&text[offset..])).map(|tag| tag.source)
}
