use sklink_syntax::Markdown;
use sklink_syntax::name::NameIndex;

#[test]
fn anchors_equal_those_of_github() {
    let outline = Markdown::parse_file("# Step\n# Step\n# Step 1\n# ① Area m²\n# Deploy <tag>\n# a‿b_c\n# Step\n");
    let anchors = outline.get_heading_anchors();
    assert_eq!(anchors, ["step", "step-1", "step-1-1", "-area-m", "deploy-", "a‿b_c", "step-2"]);
    for (index, anchor) in anchors.iter().enumerate() {
        assert_eq!(outline.find_heading_by_anchor(anchor), Some(index));
    }
    assert_eq!(
        ["Area-M", "deploy-tag", "step-3"].map(|it| outline.find_heading_by_anchor(it)),
        [Some(3), Some(4), None]
    );
}

#[test]
fn anchor_suffixes_count_headings_in_tracked_copies() {
    let outline = Markdown::parse_file("<!-- sklink:copy {include: a} -->\n# Setup\n<!-- /sklink:copy -->\n# Setup\n");
    assert_eq!(outline.get_heading_anchors(), ["setup-1"]);
    assert_eq!(outline.find_heading_by_anchor("setup"), None);
}

#[test]
fn name_index_finds_the_intended_name_among_many_similar_names() {
    let names: Vec<_> = (0..2000).map(|number| format!("deploy-service-{number}")).chain(["pdf".to_owned()]).collect();
    let index = NameIndex::new(names.iter().map(String::as_str));
    for (query, expected) in
        [("deploy-servcie-1234", "deploy-service-1234"), ("Deploy_service-7", "deploy-service-7"), ("pfd", "pdf")]
    {
        assert_eq!(index.find_similar_names(query).first(), Some(&expected));
    }
    assert_eq!(index.suggest_names("unrelated"), None);
}
