use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sklink_runtime::rank::{Embedder, Profile, Ranker, Record};

use crate::support::assert_contains;

fn create_profile(name: &str, description: &str) -> Profile {
    Profile::new(Record { name, description, ..Record::default() })
}

/// Returns the indices of the `descriptions` that are relevant to `request`.
fn find_relevant_indices(request: &str, descriptions: &[&str]) -> Vec<usize> {
    let profiles: Vec<_> = descriptions.iter().map(|description| create_profile("", description)).collect();
    let scores = Ranker::default().score(request, &profiles.iter().collect::<Vec<_>>()).unwrap();
    (0..scores.len()).filter(|&index| scores[index].relevant).collect()
}

#[test]
fn ranker_matches_inflected_and_normalized_forms() {
    let descriptions =
        ["Deploys services.", "Orders a café crème.", "Builds C++ code.", "Builds C# code.", "Reads PDF files."];
    assert_eq!(find_relevant_indices("deploying", &descriptions), [0]);
    assert_eq!(find_relevant_indices("CAFE", &descriptions), [1]);
    assert_eq!(find_relevant_indices("cafe\u{301}", &descriptions), [1]);
    assert_eq!(find_relevant_indices("c++", &descriptions), [2]);
    assert_eq!(find_relevant_indices("ＰＤＦ로", &descriptions), [4]);
    assert_eq!(find_relevant_indices("what is a", &descriptions), [0; 0]);
}

#[test]
fn ranker_matches_korean_across_particles_spacing_and_normal_forms() {
    let descriptions = ["사과 가격", "지하철 분실물을 찾는다", "준", "미나"];
    assert_eq!(find_relevant_indices("사과를 사고 싶어", &descriptions), [0]);
    assert_eq!(find_relevant_indices("지하철에서", &descriptions), [1]);
    assert_eq!(find_relevant_indices("분실물센터", &descriptions), [1]);
    assert_eq!(find_relevant_indices("준이 웃는 얼굴", &descriptions), [2]);
    assert_eq!(find_relevant_indices("\u{1106}\u{1175}\u{1102}\u{1161}가", &descriptions), [3]);
    assert_eq!(find_relevant_indices("미국 여행 준비", &descriptions), [0; 0]);
}

#[test]
fn ranker_matches_unsegmented_chinese_and_japanese() {
    let descriptions = ["查询城市的天气预报", "データベースを移行します", "請求書を作成します"];
    assert_eq!(find_relevant_indices("明天北京天气怎么样", &descriptions), [0]);
    assert_eq!(find_relevant_indices("ﾃﾞｰﾀﾍﾞｰｽのバックアップ", &descriptions), [1]);
    assert_eq!(find_relevant_indices("今月の請求書をお願いします", &descriptions), [2]);
    let cat = Profile::new(Record { keywords: &["猫".into()], ..Record::default() });
    assert!(Ranker::default().score("画一只猫在睡觉", &[&cat]).unwrap()[0].relevant);
}

#[test]
fn ranker_weights_name_above_description_above_body() {
    let profile = |name, description, body| Profile::new(Record { name, description, body, keywords: &[] });
    let profiles = [
        profile("alpha", "Sorts mail.", "An invoice."),
        profile("beta", "Sorts invoices.", "A letter."),
        profile("sendInvoice", "Sorts mail.", "A letter."),
        profile("gamma", "Sorts mail.", "A letter."),
    ];
    let best = Ranker::default().best("invoice", &profiles.each_ref(), 10).unwrap();
    assert_eq!(best.iter().map(|hit| hit.0).collect::<Vec<_>>(), [2, 1, 0]);
    assert!(
        !Ranker::default().score("invoice", &profiles.each_ref()).unwrap()[0].relevant,
        "one word of a body is no topic"
    );
}

#[test]
fn bigrams_match_in_either_order_but_not_across_commas() {
    let profiles = [create_profile("shot-birch", ""), create_profile("shot-amber", "")];
    assert_eq!(Ranker::default().best("amber shot, birch light", &profiles.each_ref(), 1).unwrap()[0].0, 1);
}

#[test]
fn ranker_rejects_oversized_request() {
    assert_contains(Ranker::default().score(&"tea ".repeat(25_001), &[]).unwrap_err(), &["100000"]);
}

#[test]
fn scores_are_finite_and_independent_of_candidate_order() {
    let fragments =
        ["tea", "C", "+", "#", " ", "\r\n", "차를", "가", "茶", "的", "お", "ー", "\u{301}", "İ", "😀", "ก", "\0"];
    let mut random = fastrand::Rng::with_seed(4);
    let mut text = || (0..random.usize(..12)).map(|_| fragments[random.usize(..fragments.len())]).collect::<String>();
    for _ in 0..500 {
        let (a, b, request) = (create_profile(&text(), &text()), create_profile(&text(), &text()), text());
        let forward = Ranker::default().score(&request, &[&a, &b]).unwrap();
        let backward = Ranker::default().score(&request, &[&b, &a]).unwrap();
        assert!(forward.iter().all(|score| score.value.is_finite() && score.value >= 0.0), "{request:?}");
        assert_eq!(forward, [backward[1], backward[0]], "{request:?}");
    }
}

/// Embeds texts along two topic dimensions and counts them.
#[derive(Clone, Default)]
pub(crate) struct TwoTopicEmbedder(pub(crate) Arc<AtomicUsize>);

impl Embedder for TwoTopicEmbedder {
    fn embed_documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn Error + Send + Sync>> {
        self.0.fetch_add(texts.len(), Ordering::Relaxed);
        let topic = |text: &str, words: [&str; 2]| f32::from(words.iter().any(|word| text.contains(word)));
        Ok(texts
            .iter()
            .map(|text| vec![topic(text, ["railway", "subway"]), topic(text, ["night", "dark"]), 0.1])
            .collect())
    }
}

#[test]
fn semantic_ranker_matches_synonyms_and_caches_embeddings() {
    let embedder = TwoTopicEmbedder::default();
    let ranker = Ranker::semantic(embedder.clone());
    let profiles = [create_profile("neon", "Lamps at night."), create_profile("trains", "A railway station.")];
    let scores = ranker.score("the subway", &profiles.each_ref()).unwrap();
    assert!(scores[1].relevant && !scores[0].relevant && scores[1].value > scores[0].value);
    let embedded = embedder.0.load(Ordering::Relaxed);
    assert!(ranker.score("taxes", &profiles.each_ref()).unwrap().iter().all(|score| !score.relevant));
    assert_eq!(embedder.0.load(Ordering::Relaxed), embedded + 1);
}

#[test]
fn ranker_rejects_invalid_embeddings() {
    struct FixedEmbedder(fn(usize) -> Vec<Vec<f32>>);
    impl Embedder for FixedEmbedder {
        fn embed_documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn Error + Send + Sync>> {
            Ok(self.0(texts.len()))
        }
    }
    let get_error = |embedder| Ranker::semantic(embedder).score("tea", &[&create_profile("tea", "Tea.")]).unwrap_err();
    assert_contains(get_error(FixedEmbedder(|_| Vec::new())), &["0 vectors"]);
    assert_contains(get_error(FixedEmbedder(|count| vec![vec![f32::NAN]; count])), &["not finite"]);
    assert_contains(get_error(FixedEmbedder(|count| vec![vec![1.0; count]; count])), &["different lengths"]);
}
