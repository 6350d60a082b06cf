//! rustc's code-generation options, in each of their spellings.

/// Each value, in order, of the option `name` among `flags`, which have `\x1f` between them.
pub fn values<'a>(flags: &'a str, name: &str) -> Vec<&'a str> {
    let (mut flags, mut found) = (flags.split('\x1f'), Vec::new());
    while let Some(flag) = flags.next() {
        let option = match flag {
            "-C" | "--codegen" => flags.next(),
            _ => flag.strip_prefix("-C").or(flag.strip_prefix("--codegen=")),
        };
        if let Some((key, value)) = option.and_then(|option| option.split_once('='))
            && key.replace('_', "-") == name
        {
            found.push(value);
        }
    }
    found
}
