"""The words that teams use for a record's status, and for the fields of its header."""

import re

from teamlore_core.models.relations import Status

# These mean a status wherever they stand alone: in a banner, a title or a folder's name too.
_PLAIN: dict[Status, str] = {
    "current": "accepted|approved|adopted|implemented|ratified"
    "|a[cç]e[pi]+t[ae]d[oa]|aceit[oae]|apro[bv]ad[oa]|accept[ée]e?|adoptée?|approuvée?|validée?"
    "|accettat[oa]|approvat[oa]|akzeptiert|angenommen|beschlossen|entschieden|geaccepteerd"
    "|(?:za)?akceptowan[yae]|принят[оа]?|承認(?:済み?)?|採用|採択|已?(?:接受|采纳|採納|批准)"
    "|승인됨?|채택됨?",
    "proposed": "proposed|draft|wip|work in progress|(?:in|under) (?:review|discussion)|on hold"
    "|deferred|postponed|not yet (?:been )?(?:accepted|adopted|approved|decided)"
    "|propuest[oa]|propost[oa]|proposée?|borrador|brouillon|rascunho|bozza|vorgeschlagen|entwurf"
    "|voorgesteld|предложено|черновик|提案中?|提议|草案|제안됨?",
    "rejected": "rejected|declined|withdrawn|abandoned|cancell?ed|retracted"
    "|not (?:been )?(?:accepted|adopted|approved)"
    "|rechazad[oa]|rejeitad[oa]|rejetée?|refusée?|abandonnée?|rifiutat[oa]|abgelehnt|verworfen"
    "|afgewezen|odrzucon[yae]|отклон[её]н[оа]?|却下|不採用|已?(?:拒绝|否决)|거부됨?|기각됨?",
    "superseded": "super[sc]e+ded|replaced|obsoleted?|depr[ei]cated|retired|reverted|revoked"
    "|rescinded|overruled|overturned|reversed|outdated|defunct|discontinued"
    "|no longer (?:valid|current|active|relevant|applicable|applies|in (?:use|force|effect))"
    "|reemplazad[oa]|su(?:b)?stitu[ií]d[oa]|superad[oa]|obsolet[oa]|remplacée?|obsolète|dépréciée?"
    "|sostituit[oa]|superat[oa]|ersetzt|abgelöst|veraltet|überholt|vervangen|zastąpion[yae]"
    "|замен[её]н[оа]?|устарело?|廃止|非推奨|已?(?:废弃|弃用|被?取代|被?替代)|대체됨|폐기됨?",
}
# These have other meanings, and count only where a status is expected.
_IN_CONTEXT: dict[Status, str] = {
    "current": "active|final|finali[sz]ed|done|decided|agreed|implementable|implementing|living"
    "|current|completed?|committed|publish(?:ed)?|merged|released|shipped|deployed|stable|recommended"
    "|in (?:use|force|effect)|activated|applied|built|resolved|confirmed|amended|vigente",
    "proposed": "proposal|pre-?draft|in progress|pending|open|idea|review|discussion"
    "|last call|stagnant|stalled|provisional|not yet|tbd|undecided"
    "|request for comments|final comment period"
    "|(?:active|awaiting|needs|(?:ready|returned|scheduled) for) (?:review|revision|approval)"
    "|under consideration",
    "rejected": "denied|dropped|discarded|won['’]?t (?:do|fix|implement)",
    "superseded": "inactive|archived|sunset",
}


def _any_of(*tables: dict[Status, str]) -> str:
    # `proposed` goes first, for "active review" and "final comment period".
    return "|".join(
        f"(?P<{status}>{'|'.join(table[status] for table in tables)})"
        for status in ("proposed", "current", "rejected", "superseded")
    )


# A match's `lastgroup` is the status.
PLAIN_STATUS = re.compile(rf"(?:{_any_of(_PLAIN)})(?![^\W\d])", re.IGNORECASE)
ANY_STATUS = re.compile(rf"(?:{_any_of(_PLAIN, _IN_CONTEXT)})(?![^\W\d])", re.IGNORECASE)

# The names of fields and sections, as `field_name` spells them.
STATUS_NAME = (
    r"(?:(?:adr|rfc|decision|document|doc|record|proposal|current|approval|metadata|meta) )?status"
    r"|status (?:of this \w+|history|da decisão)|estado|estatus|statut|[ée]tat|stato|situação|estat"
    r"|zustand|stav|stan|tila|durum|állapot|státusz|stare|statuss?as|trạng thái|κατάσταση|статус"
    r"|состояние|стан|ステータス|状態|状态|狀態|상태|الحالة|وضعیت|סטטוס"
)
# A design may well have a section on state, so these count only if a known word follows.
STATE_NAME = r"state|stage|lifecycle|maturity|resolution|outcome|\w{2,4} status"
DATE_NAME = (
    r"(?:decision |creation |start )?date(?: \w+){0,2}|(?:created|decided)(?: on| at)?"
    r"|fecha|datum|дата|日付|日期|날짜"
)
AUTHOR_NAME = (
    r"authors?|author s|co ?authors?|deciders?|decision makers?|decided by|owners?"
    r"|aut(?:or|ore|eur)(?:s|es|en)?"
)
SUCCESSOR_NAME = (
    r"(?:super[sc]e+ded|replaced|obsoleted) ?by|successor|(?:reemplazad|su(?:b)?stitu[ií]d)[oa] por"
    r"|remplacée? par|(?:ersetzt|abgelöst) durch"
)
PREDECESSOR_NAME = (
    r"super[sc]e+des|replaces|obsoletes|(?:reemplaza|sustituye)(?: al?)?|substitui|remplace|ersetzt"
    r"|sostituisce|vervangt|заменяет"
)
