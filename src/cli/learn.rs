//! `forge learn`: opens a course in the workspace, lists it, or checks it for its teacher.

use std::path::Path;

use super::arguments::{Learn, Verify};
use super::output::{Failure, file_failure, print, usage};
use super::setup::Setup;
use crate::host::Watching;
use crate::repl::Extras;
use crate::repl::learn::{Course, Lesson, Progress, Tutor};
use crate::session::report::Diagnostic;
use crate::session::{Batch, Grade, Host, Session, Settings, render, terminal_safe};

pub fn learn(options: &Learn) -> Result<u8, Failure> {
    let host = Setup::of_paths(Vec::new())?.batch.host;
    let course =
        options.course.as_ref().map_or_else(|| Ok(Course::built_in()), |path| Course::read(path, &*host.files));
    let course = course.map_err(|why| Diagnostic::error(Diagnostic::FILE, why))?;
    if options.check {
        return check(&course, &host);
    }
    let first = options.lesson.as_deref().map(|wanted| course.find(wanted)).transpose().map_err(usage)?;
    let folder = options.dir.clone().or_else(|| Progress::folder(options.course.as_deref()));
    let folder = folder.ok_or_else(|| usage("there is no home folder to keep your work in; give `--dir DIR`"))?;
    // From in there, messages call a lesson's file by its name alone.
    (std::fs::create_dir_all(&folder).and_then(|()| std::env::set_current_dir(&folder)))
        .map_err(|error| file_failure("use", &folder, &error))?;
    // A lesson has the default options, whatever project its folder is in.
    let host = Host { configure: None, ..Setup::new(&Verify::default(), Watching::Notified)?.batch.host };
    let progress =
        Progress::read(&*host.files).map_err(|error| file_failure("read", &folder.join(Progress::FILE), &error))?;
    if options.list {
        return print(&progress.listing(&course).iter().map(|row| row.text() + "\n").collect::<String>()).map(|_| 0);
    }
    let opening = vec![format!(":lesson {}", first.unwrap_or(progress.resumed(&course)) + 1)];
    let session = Session::start(host.clone(), Settings::default());
    let extras = Extras { opening, tutor: Some(Tutor::new(course, progress, host)), recorder: None };
    super::live::converse(session, options.plain, extras)
}

fn check(course: &Course, host: &Host) -> Result<u8, Failure> {
    let mut status = 0;
    for lesson in &course.lessons {
        let name = terminal_safe(&lesson.name);
        let flaw = flaw(lesson, &host.solver_program);
        status |= u8::from(flaw.is_some());
        print(&flaw.map_or(format!("✓ {name}\n"), |flaw| format!("✗ {name}: {}\n", flaw.trim_end())))?;
    }
    Ok(status)
}

/// A solution must also get past the battery, or the learner would see it pass and fail at once.
fn flaw(lesson: &Lesson, solver_program: &Path) -> Option<String> {
    let (exercise, file) = (&lesson.exercise, lesson.file());
    let host = Host::in_memory(&[(&file, &exercise.solution)], solver_program);
    let checked = Batch { host, settings: Settings::default(), paths: vec![file.into()] }.check(&|_| {});
    if !checked.report.ok {
        return Some(format!("its solution does not verify\n{}", render::update(&checked)));
    }
    if let Some(entry) = lesson.build.as_ref().filter(|entry| checked.report.item(entry).is_none()) {
        return Some(format!("its solution has no function `{}` to build", terminal_safe(entry)));
    }
    let grade = |attempt| exercise.grade(attempt, solver_program.into());
    match (grade(&exercise.solution), grade(&exercise.start)) {
        (Grade::Refused(why), _) => Some(format!("its solution does not pass: {}", terminal_safe(&why))),
        (Grade::Unproved, _) => Some("its solution is not proved for all inputs".into()),
        (_, Grade::Passed) => Some("its exercise passes as it is given".into()),
        _ => None,
    }
}
