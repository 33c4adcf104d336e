// A file must be opened before it is written, and closed afterwards. Remove a `perform`, and forge shows the input
// for which a later step finds the file in the wrong state.

effect File(path: Str) where starts_with(path, "/var/log/") && not_contains(path, "..")
    states: [Closed, Open];
    initial: Closed;
    transition open: Closed -> Open;
    transition write: Open -> Open;
    transition close: Open -> Closed;

atom write_lines(path: Str, lines: [Str]) -> i64
    effects: [File];
    effect_pre: { File: Open };
    effect_post: { File: Open };
    requires: starts_with(path, "/var/log/") && not_contains(path, "..");
    ensures: result == len(lines);
    body: {
        for line in lines { perform File.write(path, line) };
        len(lines)
    };

atom append_log(name: Str, lines: [Str]) -> i64
    effects: [File];
    effect_post: { File: Closed };
    requires: not_contains(name, "..");
    ensures: result == len(lines);
    body: {
        let path = "/var/log/" + name;
        perform File.open(path);
        let written = write_lines(path, lines);
        perform File.close(path);
        written
    };
