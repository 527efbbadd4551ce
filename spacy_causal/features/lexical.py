"""Polarity, verb classes, quantities, modals and connectives."""

from collections.abc import Sequence

from spacy.symbols import ADJ, ADV, AUX, NOUN, PROPN, VERB
from spacy.tokens import Token

from spacy_causal.features.lexicons import Lexicons, Polarity
from spacy_causal.features.summary import Findings, finding

_MPQA_POS = {ADJ: "adj", ADV: "adverb", NOUN: "noun", PROPN: "noun", VERB: "verb", AUX: "verb"}
_QUANTITIES = {"MONEY": ["money"], "PERCENT": ["percent"], "CARDINAL": ["cardinal"]}
_ENTITY_INSIDE, _ENTITY_START = 1, 3


def lexical_findings(words: Sequence[Token], origin: int, lexicons: Lexicons) -> Findings:
    """`words` are the visible tokens of the sentence that starts at the character `origin`."""
    counted, levin, present, verb_phrases = [], [], [], []
    forms = [word.lower_ for word in words]
    for index, (word, form) in enumerate(zip(words, forms, strict=True)):
        lemma = word.lemma_.lower()
        names = _polarity(lexicons.polarity, form, lemma, word.pos)
        if word.ent_iob == _ENTITY_START and word.ent_type_ in _QUANTITIES:
            last = index
            while last + 1 < len(words) and words[last + 1].ent_iob == _ENTITY_INSIDE:
                last += 1
            counted.append(finding(origin, word, words[last], _QUANTITIES[word.ent_type_]))
        if word.pos == VERB:
            names = names + lexicons.inquirer.get(lemma, [])
            if lemma in lexicons.levin:
                levin.append(finding(origin, word, word, lexicons.levin[lemma]))
            phrase = _verb_phrase(word)
            verb_phrases.append(finding(origin, word, phrase[-1], len(phrase)))
        elif word.tag_ == "MD":
            present.append(finding(origin, word, word, "modal"))
        if names:
            counted.append(finding(origin, word, word, names))
        for connective in lexicons.connectives.get(form, ()):
            end = index + len(connective)
            if forms[index:end] == connective and _connects(words[index:end]):
                for name in ("connective", f"connective:{' '.join(connective)}"):
                    present.append(finding(origin, word, words[end - 1], name))
                break
    return {"counted": counted, "levin": levin, "present": present, "verb_phrases": verb_phrases}


def _polarity(polarity: Polarity, form: str, lemma: str, pos: int) -> list[str]:
    for senses in (polarity.forms.get(form), polarity.lemmas.get(lemma)):
        if senses and (names := senses.get(_MPQA_POS.get(pos, "")) or senses.get("anypos")):
            return names
    return []


def _verb_phrase(verb: Token) -> list[Token]:
    """The verb, and the words that it governs on its right."""
    after = verb.doc[verb.i + 1 : verb.right_edge.i + 1]
    return [verb, *(token for token in after if not (token.is_punct or token.is_space))]


def _connects(words: Sequence[Token]) -> bool:
    """Tells "since it fell" and "so we left" from "since May", "so big" and "due to open"."""
    word = words[-1]
    if len(words) > 1:
        return not (words[0].lower_ == "due" and word.tag_ == "TO")
    if word.dep_ == "advmod":
        if word.lower_ == "so":
            return word.head.pos not in (ADJ, ADV) and word.i < word.head.i
        return word.head.lower_ != "far"
    if word.lower_ == "for":
        return word.dep_ in ("cc", "mark") and not any(t.tag_ == "TO" for t in word.head.lefts)
    return word.dep_ not in ("prep", "pcomp", "prt")
