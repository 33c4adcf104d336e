//! `forge doc`.

use crate::sandbox::{CHAIN, MEMBERS, MIDPOINT, Sandbox, TRUSTING};

#[test]
fn the_page_has_contracts_levels_and_links_but_no_bodies() {
    let sandbox =
        Sandbox::with(&[("a.th", &format!("/// The *middle*.\r\n{MIDPOINT}")), ("b.th", CHAIN), ("c.th", TRUSTING)]);
    assert_eq!(sandbox.forge("doc").status, 0);
    let page = sandbox.read("doc/index.html");
    for wanted in [
        "<p>The <em>middle</em>.</p>",
        "<span class=\"keyword\">req</span> a &lt;= b\n",
        ">mid</a> <span class=\"badge bad\">refuted</span>",
        ">bottom</a> <span class=\"badge good\">L3</span>",
        ">half</a> <span class=\"badge doubtful\">L0</span>",
        "result == <a href=\"#b.th:next\">next</a>(x)",
        "<article id=\"b.th:next\">",
        "{ x + <a href=\"#b.th:STEP\">STEP</a> }",
    ] {
        assert!(page.contains(wanted), "no {wanted} in {page}");
    }
    assert!(!page.contains("(a + b)") && !page.contains("///"), "{page}");
}

#[test]
fn the_users_text_stays_text() {
    let text = "/// <script>alert(1)</script>\n///\n/// a <img src=x> [b](JavaScript:alert(1)) ![c](c.png)\n\
                const A: String = \"</code><script>\"; #[slag(reason = \"<script>\", owner = \"o\", review = \"r\")]\n\
                fn f() req true ens true /* <script> */ fx pure {}";
    let sandbox = Sandbox::with(&[("\"><script>.th", text)]);
    assert_eq!(sandbox.forge("doc --out site").status, 0);
    let page = sandbox.read("site/index.html");
    assert!(page.contains("&lt;script&gt;alert(1)"), "{page}");
    for unwanted in ["<script", "<img", "JavaScript:"] {
        assert!(!page.contains(unwanted), "{unwanted} in {page}");
    }
}

#[test]
fn only_its_own_page_is_replaced() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("doc/index.html", "mine")]);
    assert_eq!((sandbox.forge("doc").status, sandbox.read("doc/index.html").as_str()), (2, "mine"));
    assert_eq!([sandbox.forge("doc --out site").status, sandbox.forge("doc --out site").status], [0, 0]);
}

#[test]
fn each_member_of_a_block_has_its_own_entry_and_its_own_review() {
    let sandbox = Sandbox::with(&[("a.th", MEMBERS)]);
    sandbox.forge("doc");
    let page = sandbox.read("doc/index.html");
    assert!(
        page.contains(">C::less</a> <span class=\"badge bad\">refuted</span>") && !page.contains("x + 1"),
        "{page}"
    );
    assert!(sandbox.forge("review").stdout.contains("result == x - 1"));
}
