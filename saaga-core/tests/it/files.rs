use std::fs;
use std::path::PathBuf;

use saaga_core::{ErrorKind, FileKind, PathGuard, write_atomically};
use tempfile::TempDir;

const TEXT: FileKind = FileKind { name: "a text", extensions: &["txt"], max_bytes: 10 };

/// A guard for `work`, which holds `a.TXT`, beside `outside.txt`.
fn guarded() -> (TempDir, PathBuf, PathGuard) {
    let folder = TempDir::new().unwrap();
    let root = PathGuard::resolve(folder.path()).unwrap();
    write_atomically(&root.join("work/a.TXT"), b"inside").unwrap();
    write_atomically(&root.join("outside.txt"), b"outside").unwrap();
    let guard = PathGuard::new(&[root.join("work")], None, &root.join("data")).unwrap();
    (folder, root, guard)
}

#[test]
fn the_guard_keeps_to_the_workspace_and_names_each_cause() {
    let (_folder, root, guard) = guarded();
    fs::write(root.join("work/big.txt"), [0; 11]).unwrap();
    assert_eq!(guard.input(root.join("work/./a.TXT"), &TEXT).unwrap(), root.join("work").join("a.TXT"));
    for (path, kind, cause) in [
        ("outside.txt", ErrorKind::File, "outside the workspace"),
        ("work-too/a.txt", ErrorKind::File, "outside the workspace"),
        ("work/../outside.txt", ErrorKind::Invalid, "\"..\""),
        ("work/..\\outside.txt", ErrorKind::Invalid, "\"..\""),
        ("work/a.exe", ErrorKind::Invalid, "must end in .txt"),
        ("work/absent.txt", ErrorKind::NotFound, "No file"),
        ("work/big.txt", ErrorKind::Limit, "the limit for a text is 10"),
    ] {
        let error = guard.input(format!("{}/{path}", root.display()), &TEXT).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{path}: {error}");
    }
    assert!(guard.output(root.join("work/new folder/é.txt"), &TEXT).is_ok());
    assert!(guard.output(root.join("data/logs.txt"), &TEXT).is_err());
    assert!(guard.media(root.join("outside.txt"), &TEXT).is_err());
}

#[test]
#[cfg(unix)]
fn a_link_cannot_lead_out() {
    let (_folder, root, guard) = guarded();
    for (link, target) in [("file.txt", "outside.txt"), ("folder", ""), ("dangling.txt", "new.txt")] {
        std::os::unix::fs::symlink(root.join(target), root.join("work").join(link)).unwrap();
    }
    assert!(guard.input(root.join("work/file.txt"), &TEXT).is_err());
    assert!(
        ["folder/new.txt", "dangling.txt"]
            .iter()
            .all(|path| guard.output(root.join("work").join(path), &TEXT).is_err())
    );
}

#[test]
#[cfg(unix)]
fn a_write_keeps_the_mode_and_respects_a_read_only_file() {
    use std::os::unix::fs::PermissionsExt;
    let (_folder, root, _) = guarded();
    let path = root.join("outside.txt");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&path, b"new").unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(write_atomically(&path, b"newer").unwrap_err().message().contains("read-only"));
}
