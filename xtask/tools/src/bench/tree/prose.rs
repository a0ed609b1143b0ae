//! Generates seeded Markdown that resembles technical writing and has few duplicate passages.

use std::sync::LazyLock;

use fastrand::Rng;

type Words = LazyLock<Vec<&'static str>>;

static NOUNS: Words = LazyLock::new(|| {
    split_words(
        "account alert archive artifact audit backlog backup baseline batch branch bucket budget buffer bundle cache \
         certificate channel chart checksum client cluster column commit component config container contract cursor \
         dashboard database dataset deadline dependency diagram draft endpoint event export field filter fixture font \
         gateway handler header image incident index invoice job journal label layout ledger library license limit \
         lock log manifest message metric migration model module network node package page partition patch payload \
         pipeline plan policy port profile query queue quota record region release replica report request response \
         role route runner sample schema secret server service session shard snapshot socket stream table template \
         tenant test thread ticket timeout token trace transaction upload version volume widget worker workflow",
    )
});
static VERBS: Words = LazyLock::new(|| {
    split_words(
        "approve archive attach build cancel check clean compare compress confirm convert copy create decode delete \
         deploy describe drain encode estimate export fetch flush format group import inspect label list load lock \
         measure merge migrate monitor move open parse pin profile publish read rebuild record refresh rename render \
         replace restore retry review rotate sample scan schedule sign sort split stage trim update validate verify",
    )
});
static ADJECTIVES: Words = LazyLock::new(|| {
    split_words(
        "active broken cached current default empty expired external failing final generated hidden idle incoming \
         internal large latest local missing nested new oldest optional partial pending previous primary private \
         public raw remote required shared signed slow stable stale temporary unused upstream weekly",
    )
});
static CONJUNCTIONS: Words =
    LazyLock::new(|| split_words("before after unless when while because once if until whenever"));
static PREPOSITIONS: Words = LazyLock::new(|| split_words("in from for with on against under beside without through"));
static SYLLABLES: Words =
    LazyLock::new(|| split_words("ba cor da fen gi hal jo ka lum mer no pra qui ros sa tev ul vo wen zy"));

fn split_words(list: &'static str) -> Vec<&'static str> {
    list.split_whitespace().collect()
}

pub(super) struct ProseGenerator {
    pub(super) rng: Rng,
    /// Random product names, so that each document has unique terms.
    terms: Vec<String>,
}

impl ProseGenerator {
    pub(super) fn new(seed: u64) -> Self {
        let mut prose = Self { rng: Rng::with_seed(seed), terms: Vec::new() };
        prose.terms = (0..12).map(|_| (0..4).map(|_| prose.choose_word(&SYLLABLES)).collect()).collect();
        prose
    }

    fn choose_word(&mut self, list: &[&'static str]) -> &'static str {
        list[self.rng.usize(..list.len())]
    }

    pub(super) fn choose_noun(&mut self) -> &'static str {
        self.choose_word(&NOUNS)
    }

    pub(super) fn choose_verb(&mut self) -> &'static str {
        self.choose_word(&VERBS)
    }

    fn choose_term(&mut self) -> String {
        self.terms[self.rng.usize(..self.terms.len())].clone()
    }

    fn generate_noun_phrase(&mut self) -> String {
        match self.rng.u8(..5) {
            0 => format!("the {} {}", self.choose_term(), self.choose_noun()),
            1 => format!("each {} {}", self.choose_noun(), self.choose_noun()),
            2 => format!("its {}", self.choose_noun()),
            _ => format!("the {} {}", self.choose_word(&ADJECTIVES), self.choose_noun()),
        }
    }

    pub(super) fn generate_title(&mut self) -> String {
        capitalize_first_letter(format!("{} {}", self.choose_verb(), self.generate_noun_phrase()))
    }

    /// Free of markup, so that it is also a plain YAML value.
    pub(super) fn generate_sentence(&mut self) -> String {
        let action = format!(
            "{} {} {} {}",
            self.choose_verb(),
            self.generate_noun_phrase(),
            self.choose_word(&PREPOSITIONS),
            self.generate_noun_phrase()
        );
        capitalize_first_letter(match self.rng.u8(..6) {
            0 => format!("{action}."),
            1 => format!("never {action}, and {} {} first.", self.choose_verb(), self.generate_noun_phrase()),
            2 => format!("{action} within {} seconds.", self.rng.u16(2..600)),
            3 => format!(
                "{} {} is {}, {action}.",
                self.choose_word(&CONJUNCTIONS),
                self.generate_noun_phrase(),
                self.choose_word(&ADJECTIVES)
            ),
            4 => format!("{} can {action}.", self.generate_noun_phrase()),
            _ => format!(
                "{action} {} you {} {}.",
                self.choose_word(&CONJUNCTIONS),
                self.choose_verb(),
                self.generate_noun_phrase()
            ),
        })
    }

    pub(super) fn generate_paragraph(&mut self) -> String {
        let mut text = self.generate_sentence();
        for _ in 0..self.rng.u8(..5) {
            text += &match self.rng.u8(..10) {
                0 => format!(" Set `{}_{}` to **{}**.", self.choose_term(), self.choose_noun(), self.rng.u16(..)),
                1 => format!(" See [{}](https://example.com/{}).", self.generate_noun_phrase(), self.choose_term()),
                2..5 => format!("\n{}", self.generate_sentence()),
                _ => format!(" {}", self.generate_sentence()),
            };
        }
        text + "\n"
    }

    pub(super) fn generate_list(&mut self) -> String {
        let (numbered, items) = (self.rng.bool(), self.rng.u8(2..8));
        let item = |number| {
            if numbered {
                format!("{number}. {}\n", self.generate_sentence())
            } else {
                format!("- **{}**: {}\n", self.generate_title(), self.generate_sentence())
            }
        };
        (1..=items).map(item).collect()
    }

    fn generate_table(&mut self) -> String {
        let mut text =
            format!("| {} | {} | {} |\n|---|--:|---|\n", self.choose_noun(), self.choose_noun(), self.choose_noun());
        for _ in 0..self.rng.u8(2..8) {
            text += &format!(
                "| `{}_{}` | {} | {} |\n",
                self.choose_term(),
                self.choose_noun(),
                self.rng.u16(..900),
                self.generate_title()
            );
        }
        text
    }

    fn generate_shell_script(&mut self) -> String {
        let lines = self.rng.u8(1..5);
        let line = |_| {
            format!(
                "{} {} --{} {} | tee {}.log\n",
                self.choose_term(),
                self.choose_verb(),
                self.choose_noun(),
                self.rng.u8(..),
                self.choose_noun()
            )
        };
        (0..lines).map(line).collect()
    }

    pub(super) fn generate_python_script(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() <= bytes {
            let (input, result) = (self.choose_noun(), self.choose_term());
            text += &format!(
                "def {}_{}({input}):\n    \"\"\"{}\"\"\"\n",
                self.choose_verb(),
                self.choose_noun(),
                self.generate_sentence()
            );
            text += &format!(
                "    {result} = {input}.{}({}={})\n",
                self.choose_verb(),
                self.choose_noun(),
                self.rng.u16(..)
            );
            text += &format!("    return {result}.{}\n\n", self.choose_noun());
        }
        text
    }

    /// Generates sections of mixed blocks, at least `bytes` long in total.
    pub(super) fn generate_sections(&mut self, bytes: usize) -> String {
        let mut text = format!("\n## {}\n\n{}", self.generate_title(), self.generate_paragraph());
        while text.len() < bytes {
            text.push('\n');
            text += &match self.rng.u8(..12) {
                0 | 1 => format!("## {}\n\n{}", self.generate_title(), self.generate_paragraph()),
                2 | 3 => format!("### {}\n\n{}", self.generate_title(), self.generate_list()),
                4 => self.generate_table(),
                5 | 6 => format!("```sh\n{}```\n", self.generate_shell_script()),
                7 | 8 => format!("```python\n{}```\n", self.generate_python_script(300)),
                _ => self.generate_paragraph(),
            };
        }
        text
    }
}

fn capitalize_first_letter(mut text: String) -> String {
    text[..1].make_ascii_uppercase();
    text
}
