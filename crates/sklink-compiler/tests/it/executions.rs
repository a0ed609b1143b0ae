//! Counts the queries that an edit re-executes, from salsa events.

use std::sync::Arc;

use sklink_compiler::{Database, Db, DocumentSpec, Host, MemorySource, Resolved, TargetSpec, check_all, lookup_name};
use sklink_fixture::Fixture;

const RULES: &str = "## Memory\n\nKeep 3000 MiB free.\n\n## Upload\n\nShrink images.";

const DEPENDENTS: &str = "
    //- skill memory
    ```link
    {include: rules, section: Memory}
    ```
    //- skill upload
    ```link
    {include: rules, section: Upload}
    ```
    //- skill indirect
    ```link
    include: memory
    ```
    //- skill caller
    ```link
    call: rules
    ```
";

struct TestDatabase {
    db: Database,
    source: Arc<MemorySource>,
    specs: Vec<DocumentSpec>,
}

impl TestDatabase {
    fn new() -> Self {
        let source = Arc::new(MemorySource::default());
        let mut database = Self { db: Database::with_execution_log(source.clone()), source, specs: Vec::new() };
        Fixture::parse(DEPENDENTS).to_files().into_iter().for_each(|(entry, text)| database.write_entry(entry, text));
        database.save_skill("rules", "Rules.", RULES);
        database
    }

    fn write_entry(&mut self, entry: String, text: String) {
        self.source.insert(&entry, text.into_bytes());
        self.db.invalidate_file(&entry);
        if self.specs.iter().all(|spec| spec.entry != entry) {
            let default_name = entry.trim_prefix("skills/").trim_suffix("/SKILL.md").to_owned();
            self.specs.push(DocumentSpec { entry, default_name, ..DocumentSpec::default() });
            self.db.set_documents(self.specs.clone());
        }
    }

    /// Returns the queries that ran, and the skills that were linked.
    fn save_skill(&mut self, name: &str, description: &str, body: &str) -> (Vec<String>, Vec<String>) {
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n");
        self.write_entry(format!("skills/{name}/SKILL.md"), text);
        assert_eq!(check_all(&self.db), []);
        let linked = self.db.documents().iter().filter(|&&document| self.db.take_linked(document));
        let linked: Vec<_> = linked.map(|document| document.default_name(&self.db).to_owned()).collect();
        let queries = self.db.take_executions();
        assert_eq!(count_executions(&queries, "link_document"), linked.len());
        (queries, linked)
    }
}

fn count_executions(queries: &[String], name: &str) -> usize {
    queries.iter().filter(|query| *query == name).count()
}

#[test]
fn section_edit_parses_one_file_and_links_its_dependents() {
    // The longer text moves the other section, which must not matter.
    let (queries, linked) = TestDatabase::new().save_skill("rules", "Rules.", &RULES.replace("3000", "a good 4000"));
    assert_eq!(linked, ["indirect", "memory", "rules"]);
    assert_eq!(
        ["read_text", "parse_outline", "index_by_name", "resolve_name"].map(|name| count_executions(&queries, name)),
        [1, 1, 0, 0]
    );
}

#[test]
fn description_edit_links_only_callers() {
    assert_eq!(TestDatabase::new().save_skill("rules", "House rules.", RULES).1, ["caller", "rules"]);
}

#[test]
fn identical_write_executes_only_read_text() {
    assert_eq!(TestDatabase::new().save_skill("rules", "Rules.", RULES).0, ["read_text"]);
}

#[test]
fn adding_skill_relinks_no_other_skill() {
    let (queries, linked) = TestDatabase::new().save_skill("new", "New.", "Body.");
    assert_eq!((linked, count_executions(&queries, "parse_outline")), (vec!["new".to_owned()], 1));
}

#[test]
fn invalidated_document_resolves_only_by_new_name() {
    let TestDatabase { mut db, source, .. } = TestDatabase::new();
    let entry = "skills/rules/SKILL.md";
    source.insert(entry, b"---\nname: laws\ndescription: Rules.\n---\n".to_vec());
    db.invalidate_file(entry);
    assert_eq!(lookup_name(&db, "rules", None), Resolved::Missing);
    assert_eq!(lookup_name(&db, "laws", None), Resolved::One(db.find_document(entry).unwrap()));
}

#[test]
fn targets_share_results_that_cannot_differ() {
    let mut database = TestDatabase::new();
    let specs = [Host::Claude, Host::Codex, Host::Cursor].map(TargetSpec::from_host);
    database.db.set_targets(specs.into(), false, None);
    database.save_skill("plain", "Plain.", "One.");
    let count_links = |queries: &[String]| queries.iter().filter(|query| query.starts_with("link_")).count();
    let (queries, _) = database.save_skill("plain", "Plain.", "Two.");
    assert_eq!(count_links(&queries), 1, "{queries:?}");
    let (queries, _) =
        database.save_skill("plain", "Plain.", "Two.\n<!-- sklink:if claude -->\nMore.\n<!-- /sklink:if -->");
    assert_eq!(count_links(&queries), 2, "{queries:?}");
}
