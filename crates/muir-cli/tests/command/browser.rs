//! The pages in a real browser. Without Chromium this is skipped, except in CI.

use std::process::Command;

use serde_json::Value;

use crate::Desk;

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

/// Opens a page with `probe` appended, and gives the JSON that the probe reports.
pub fn inspect(desk: &Desk, page: &str, probe: &str) -> Option<Value> {
    let mut browsers = std::env::var("CHROME").into_iter().chain(BROWSERS.map(String::from));
    let Some(browser) = browsers.find(|name| Command::new(name).arg("--version").output().is_ok())
    else {
        crate::skip("Chromium on PATH or in CHROME");
        return None;
    };
    let harness = format!("<head><script>{}</script>", include_str!("harness.js"));
    desk.write(
        "probe.html",
        desk.read(page).replacen("<head>", &harness, 1) + "<script>" + probe + "</script>",
    );

    let mut command = Command::new(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=1200,900",
    ]);
    command.arg(format!("--user-data-dir={}", desk.path("profile").display()));
    // Chromium's sandbox cannot start as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&desk.path("probe.html").metadata().unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    let output = command.arg("--dump-dom").arg(desk.path("probe.html")).output().unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let found =
        dom.rsplit_once("<script id=\"found\">").and_then(|(_, rest)| rest.split_once("</script>"));
    let found: Value = serde_json::from_str(found.expect("the probe did not finish").0).unwrap();
    assert_eq!((&found["errors"], &found["requests"]), (&Value::Array(vec![]), &0.into()));
    Some(found)
}

#[test]
fn the_report_plays_pauses_and_scrubs() {
    let desk = Desk::new();
    desk.run("run ant --out run");
    let Some(found) = inspect(&desk, "run/report.html", include_str!("report_probe.js")) else {
        return;
    };
    let step = |moment: &str| found[moment]["step"].as_u64().unwrap();
    assert!(step("start") == 0 && step("played") > 5);
    assert_eq!(
        (&found["played"]["button"], &found["paused"]["button"]),
        (&"Pause".into(), &"Play".into())
    );
    assert_eq!(step("paused"), step("played"));
    assert!(found["scrubbed"]["status"].as_str().unwrap().ends_with("food eaten 89"));
    for canvas in ["scene", "network", "actions"] {
        assert_ne!(found["start"][canvas], found["scrubbed"][canvas], "{canvas} did not change");
    }
    assert!(
        found["orderColours"].as_u64().unwrap() > 89
            && found["curveColours"].as_u64().unwrap() > 10
    );
}

#[test]
fn users_text_stays_text() {
    let desk = Desk::new();
    let name = "</script><img/src=x/onerror=alert(1)>&amp;";
    desk.run(&format!("run ant --out run --set stop.evaluations=99 --set name={name}"));
    let probe = "report({ title: document.querySelector('h1').firstChild.data.trim(), images: document.images.length })";
    let Some(found) = inspect(&desk, "run/report.html", probe) else { return };
    assert_eq!((&found["title"], &found["images"]), (&name.into(), &0.into()));

    desk.run("eval run --report eval.html");
    assert_eq!(inspect(&desk, "eval.html", probe).unwrap()["title"], "ant");
}
