//! Invariants of a load, tested on random catalogs and pick blocks.

use fastrand::Rng;
use sklink_runtime::Error;

use crate::support::{
    build_runtime, create_catalog, create_intent_request, create_pinned_request, create_skill, format_link,
};

const NAMES: [&str; 7] = ["ash", "birch", "cedar", "elm", "fir", "oak", "yew"];
const AXES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn generate_axes(random: &mut Rng, max_count: usize) -> Vec<&'static str> {
    let count = random.usize(1..=max_count);
    random.choose_multiple(AXES, count)
}

fn generate_pick_block(random: &mut Rng) -> String {
    let (axes, top, optional) = (generate_axes(random, 2), random.u8(1..4), random.u8(..3) == 0);
    format_link(&format!("pick: catalog\naxis: {axes:?}\ntop: {top}\noptional: {optional}"))
}

#[test]
fn load_satisfies_pick_rules_and_is_reproduced_by_pins() {
    let mut load_count = 0;
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let shapes = NAMES.map(|name| (name, generate_axes(random, 2), random.u8(..4) == 0));
        let catalogs = shapes.clone().map(|(name, axes, is_bundle)| {
            let nested = if random.u8(..8) == 0 { generate_pick_block(random) } else { String::new() };
            create_catalog(name, NAMES[random.usize(..NAMES.len())], "")
                .field("axis", axes)
                .field("composition", if is_bundle { "bundle" } else { "orthogonal" })
                .body(format!("BODY-OF-{name}.\n\n{nested}"))
        });
        let body: String = (0..random.u8(1..4)).map(|_| generate_pick_block(random)).collect();
        let runtime = build_runtime(catalogs.iter().cloned().chain([create_skill("tree", &body)]));
        let count = random.usize(..4);
        let mut request = create_intent_request(&random.choose_multiple(NAMES, count).join(" "));
        request.pins.extend(random.choice(NAMES).filter(|_| random.u8(..4) == 0).map(str::to_owned));

        let context = format!("seed {seed}: {request:?}\n{body}{catalogs:#?}");
        let first = match runtime.load("tree", &request) {
            Ok(loaded) => loaded,
            Err(Error::Pins { .. }) => continue,
            Err(error) if error.to_string().contains("no catalog has the axis") => continue,
            Err(error) => panic!("{error}\n{context}"),
        };
        load_count += 1;
        assert!(request.pins.iter().all(|pin| first.pins.contains(pin)), "{context}");
        for choice in &first.choices {
            assert!(choice.candidates.iter().filter(|candidate| candidate.taken).count() <= choice.top, "{context}");
        }
        let is_picked = |name: &str| first.pins.iter().any(|pin| pin == name);
        for (name, axes, is_bundle) in &shapes {
            let occurrence_count = first.content.matches(&format!("BODY-OF-{name}.")).count();
            assert_eq!(occurrence_count, usize::from(is_picked(name)), "{name} in {context}");
            let mut others = shapes.iter().filter(|other| other.0 != *name && is_picked(other.0));
            let shares = others.any(|other| other.1.iter().any(|axis| axes.contains(axis)));
            assert!(!(*is_bundle && is_picked(name) && shares), "{name} in {context}");
        }

        let mut pins = first.pins.clone();
        random.shuffle(&mut pins);
        let reloaded = runtime.load("tree", &create_pinned_request(&pins)).expect(&context);
        assert_eq!(
            (&reloaded.content, &reloaded.pins, reloaded.searched),
            (&first.content, &first.pins, false),
            "{context}"
        );
        for path in &first.resources {
            runtime.resource_with("tree", path, &pins).expect(&context);
        }
    }
    assert!(load_count > 200, "only {load_count} cases loaded");
}
