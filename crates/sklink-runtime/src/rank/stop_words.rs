//! Words and endings that carry grammar, not topic.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const ENGLISH: &str = "a about above after again all also am an and any are as at be because been before being below \
    between both but by can could d did didn do does doesn doing don down during each for from had has have having he \
    her here hers him his how i if in into is isn it its just let like ll m me more most my need no nor not now of off \
    on once only or other our ours out over own please re s same she should so some such t than that the their them \
    then there these they this those through to too under until up us ve very want was we were what when where which \
    while who whom why will with would you your";

const KOREAN: &str = "그 저 것 거 수 등 및 좀 더 때 뭐 왜 내 제 나 우리 또는 그리고 하지만 어떤 어떻게 무엇 위한 위해 대한 대해 \
    있는 있어 있을까 있나요 있다 없는 싶어 싶은데 싶어요 줘 주세요 해야 같은 모든 지금";

/// Particles, and the forms of 하다 that turn a noun into a verb. Longest first.
const KOREAN_ENDINGS: [&str; 36] = [
    "해주세요",
    "에서는",
    "합니다",
    "하려고",
    "에서",
    "에게",
    "으로",
    "까지",
    "부터",
    "이랑",
    "한테",
    "에는",
    "처럼",
    "해줘",
    "해서",
    "하고",
    "하는",
    "한다",
    "하기",
    "인지",
    "은",
    "는",
    "이",
    "가",
    "을",
    "를",
    "의",
    "에",
    "로",
    "와",
    "과",
    "도",
    "만",
    "랑",
    "해",
    "할",
];

const JAPANESE: &str = "して する した しま ます です くだ ださ さい てく たい てい いる ある から まで こと この その ため ない など とき をし には では";

pub(super) const CHINESE: [char; 9] = ['的', '了', '吗', '嗎', '呢', '吧', '我', '你', '是'];

static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    [ENGLISH, KOREAN, JAPANESE].into_iter().flat_map(str::split_whitespace).chain(KOREAN_ENDINGS).collect()
});

pub(super) fn is_stop_word(word: &str) -> bool {
    WORDS.contains(word)
}

pub(super) fn strip_korean_ending(word: &str) -> &str {
    KOREAN_ENDINGS.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| !stem.is_empty())).unwrap_or(word)
}
