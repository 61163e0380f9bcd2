//! Part names, which are written here as in the zip: `ppt/slides/slide1.xml`. The package itself is the empty name.

use percent_encoding::percent_decode_str;

/// The form in which two names of one part are equal.
pub fn key(name: &str) -> String {
    let mut key = percent_decode_str(name.trim_start_matches('/')).decode_utf8_lossy().replace('\\', "/");
    key.make_ascii_lowercase();
    key
}

/// The extension in lower case, or nothing.
pub fn extension(name: &str) -> String {
    split(name).1.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// The folder and the file name.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// The part that holds the relationships of `source`.
pub fn relationships_of(source: &str) -> String {
    match split(source) {
        ("", file) => format!("_rels/{file}.rels"),
        (folder, file) => format!("{folder}/_rels/{file}.rels"),
    }
}

/// The part that `target` names, seen from `source`.
pub fn resolve(source: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { split(source).0 };
    let mut steps = Vec::new();
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

/// How `source` refers to `part`.
pub fn relative(source: &str, part: &str) -> String {
    let from: Vec<_> = split(source).0.split('/').filter(|step| !step.is_empty()).collect();
    let shared = from.iter().zip(split(part).0.split('/')).take_while(|(ours, theirs)| *ours == theirs).count();
    let steps: Vec<_> = from.iter().skip(shared).map(|_| "..").chain(part.split('/').skip(shared)).collect();
    steps.join("/")
}
