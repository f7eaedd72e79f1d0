"""The notes and queries are model-written. Each query is a form that its note does not have."""

import pytest

from tests.fresh_python import run_python

NOTES = {
    "arabic": ("كَتَبَ المطور الاختبارات قبل النشر", ["كتب", "اختبار", "مطور"]),
    "czech": ("Zálohy databáze běží každou noc.", ["záloha", "databází"]),
    "dutch": ("De wijzigingen staan in de handleiding.", ["wijziging", "handleidingen"]),
    "finnish": ("Varmuuskopiot ovat palvelimella.", ["varmuuskopio", "palvelimen"]),
    "french": (
        "Les sauvegardes précèdent l'hébergement des journaux.",
        ["sauvegarder", "héberger", "journal"],
    ),
    "german": ("Die Sicherung prüft Frau Müller im Haus.", ["Sicherungen", "Mueller", "Häuser", "prüfen"]),
    "greek": ("Οι δοκιμές τρέχουν στον διακομιστή.", ["δοκιμή", "διακομιστές"]),
    "hindi": ("लड़कियों ने किताबें पढ़ीं", ["किताब", "लड़की"]),
    "hungarian": ("A mentések a kiszolgálón vannak.", ["mentés", "kiszolgáló"]),
    "indonesian": ("Pengiriman laporan dilakukan setiap malam.", ["kirim", "melaporkan"]),
    "italian": ("Le modifiche vanno controllate.", ["modifica", "controllare"]),
    "polish": ("Hasła zmieniamy na serwerach.", ["hasło", "serwer"]),
    "portuguese": ("As configurações ficam nos arquivos.", ["configuração", "arquivar"]),
    "russian": ("Миграции запускаются перед выкладкой.", ["миграция", "запускать", "выкладка"]),
    "spanish": ("Desplegamos las aplicaciones los martes.", ["aplicación", "desplegar"]),
    "swedish": ("Lösenorden ligger i filerna.", ["lösenord", "lösenordet"]),
    "turkish": ("Yedekler sunucularda saklanır.", ["yedek", "sunucu"]),
}


def found(memory, *query):
    return [hit.path.removeprefix("global/").removesuffix(".md") for hit in memory.search(*query).hits]


def test_another_form_of_a_word_finds_its_note_first(memory, by_hand):
    for language, (text, _) in NOTES.items():
        by_hand(f"global/{language}.md", text)
    missed = [
        query
        for language, (_, queries) in NOTES.items()
        for query in queries
        if found(memory, query)[:1] != [language]
    ]
    # Snowball cuts "pengiriman" down to "irim".
    assert missed == ["kirim"]


def test_the_form_that_was_typed_comes_first(memory, by_hand):
    by_hand("global/one.md", "Миграция идёт ночью.")
    by_hand("global/many.md", "Миграции идут ночью.")
    assert found(memory, "миграция") == ["one", "many"]
    assert found(memory, "миграции") == ["many", "one"]


def test_an_umlaut_finds_its_spelling_with_e(memory, by_hand):
    by_hand("global/owner.md", "Ask Mueller before you deploy.")
    assert found(memory, "Müller") == ["owner"]


@pytest.mark.parametrize("text", ["Ask the porter before you leave.", "先问 porter 再离开"])
def test_english_and_chinese_get_no_other_stems_and_load_no_stemmer(memory, by_hand, text):
    by_hand("global/door.md", text)
    script = (
        "import sys; from vault_tools import Memory; "
        "print(len(Memory().search('porter', all=True).hits)); "
        "print(len(Memory().search('port', all=True).hits)); "
        "print('Stemmer' in sys.modules)"
    )
    hits_for_porter, hits_for_port, stemmer_loaded = run_python(script).stdout.split()
    assert hits_for_porter == "1"
    assert hits_for_port == "0"
    assert stemmer_loaded == "False"
