"""The logic of assets/teach_table.js, with no server."""

from pathlib import Path

import pytest

from htc_core.domain.resources import ASSETS

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def js(browser):
    """Runs statements on a newly loaded table, and returns what they return."""
    files = (ASSETS / "label_search.js", ASSETS / "teach_table.js", Path(__file__).with_name("table_rig.js"))
    source, page = "".join(file.read_text(encoding="utf-8") for file in files), browser.new_page()
    yield lambda statements: page.evaluate(f"() => {{ {source}; load(); {statements} }}")
    page.close()


def test_each_key_gives_its_answer(js):
    assert js("press('Enter', '2', '0', 'ArrowRight', '1'); return sent()") == [
        ["1", "labelled", 2],
        ["2", "labelled", 3],
        ["3", "none"],
        ["4", "skipped"],
    ]
    shifted = "{key: '@', code: 'Digit2', shiftKey: true}"
    assert js(f"press({shifted}, '+', 'Enter', '-', 'Enter'); return sent()") == [
        ["1", "labelled", 3, 2],
        ["2", "labelled", 1],
    ]


def test_the_search_puts_a_code_before_a_name_and_a_name_before_a_description(js):
    found = js("return ['5', 'refund', 'CAFE', 'repayment'].map((word) => table.labels.search(word).flat())")
    assert found == [[1, 3, 2, 5], [2, 4, 5, 6, 7, 8], [3], [2]]


def test_while_the_caret_is_in_the_box_every_key_searches(js):
    typed = "table.caret = 'staying'; press(...'50202200+-=*/', 'ArrowLeft', 'ArrowRight');"
    assert js(f"{typed} return [sent(), table.query]") == [[], "50202200+-=*/"]
    codes = "table.caret = 'staying'; press(...'50202200', 'Enter', ...'51', 'Enter', 'Escape', '0');"
    assert js(f"{codes} return sent()") == [["1", "labelled", 2], ["2", "labelled", 3], ["3", "none"]]
    assert js("press('r'); table.type(''); press('0'); return [sent(), table.query]") == [[], "0"]
    assert js("press(...'/51', 'Enter', '0'); return sent()") == [["1", "labelled", 3], ["2", "none"]]


def test_on_a_card_that_lists_no_label_a_code_is_searched_for(js):
    blind = "load([card(1, {blind: true, candidates: [], answer: []})]);"
    assert js(f"{blind} press(...'50202200', 'Enter'); return sent()") == [["1", "labelled", 2]]


@pytest.mark.parametrize("key", ["key: 'z', ctrlKey: true", "key: 'ArrowLeft'", "key: 'Enter'", "key: '0'"])
def test_a_held_key_counts_once(js, key):
    held = f"press({{{key}}}, {{{key}, repeat: true}}, {{{key}, repeat: true}});"
    assert js(f"press('1', '1'); {held} return sent().length") == 3


def test_undo_and_redo_name_their_step_and_move_the_cards_without_the_server(js):
    events, shown, last = js("""
        const shown = [], redo = {key: 'y', ctrlKey: true};
        for (const key of ['1', '0', 'ArrowLeft', 'ArrowLeft', redo, '2', redo]) {
            press(key);
            shown.push(table.card.id);
        }
        return [sent(), shown, table.describe(table.steps.undos[0])]""")
    assert events[2:] == [["undo", 1], ["undo", 0], ["redo", 0], ["2", "labelled", 3]]
    assert (shown, last) == ([2, 3, 2, 1, 2, 3, 3], "“text 2”: 51 Café.")


def test_undo_takes_the_last_change_of_any_kind_and_follows_one_made_on_another_panel(js):
    edit = "press('1'); const steps = store(); hear({undos: [{key: 7, summary: 'Renamed'}, ...steps]});"
    assert js(f"{edit} press('ArrowLeft'); return [sent(), table.card.id]") == [[["undo", "revision 7"]], 2]
    elsewhere = "press('1', '1'); const [second, first] = store(); hear({undos: [], redos: [first, second]});"
    assert js(f"{elsewhere} press('0', '0', '0'); return sent().map(([text]) => text)") == ["1", "2", "3"]


def test_an_undo_that_removes_texts_waits_for_its_own_button(js):
    added = "hear({undos: [{key: 7, summary: 'Added', question: 'Go on?'}]}); press('ArrowLeft');"
    assert js(f"{added} press('ArrowLeft', 'Enter'); return sent()") == []
    assert js(f"{added} table.undo(true); return sent()") == [["undo", "revision 7"]]


def test_a_refused_undo_leaves_the_answer_and_a_refused_answer_comes_back(js):
    refuse = "hear({refusals: {[table.outbox[0].id]: 'No.'}});"
    undone = f"press('1'); store(); press('ArrowLeft'); {refuse}"
    assert js(f"{undone} return [table.card.id, table.alert]") == [2, "No."]
    again = f"press('1'); {refuse} press('0'); hear({{renewed: {{id: 1, card: card(1, {{seen: 9}})}}}});"
    assert js(f"{again} press('1'); return [table.outbox[1].seen, table.answered]") == [{"1": 9}, 2]


def test_only_this_tabs_own_edit_renews_the_card_and_no_key_acts_on_the_old_one(js):
    refit = "hear({deckId: 'next', cards: [card(1, {revision: 5, candidates: [[4]]})]});"
    assert js(f"{refit} press('1'); return sent()") == [["1", "labelled", 2]]
    assert js("""
        hear({edited: 5});
        press('1');
        const {wanted} = table.save();
        hear({renewed: {id: 1, card: card(1, {revision: 5, candidates: [[4]]})}});
        press('1');
        return [wanted, sent(), table.card]""") == [1, [["1", "labelled", 4]], None]


def test_a_split_card_keeps_the_other_labels_and_favours_no_successor_of_a_held_out_text(js):
    split = "const split = {split: true, given: [1], answer: [], candidates: [[2], [3], [4], [5], [6], [7]]};"
    cards = "[card(1, split), card(2, split), card(3, {...split, given: [], blind: true})]"
    assert js(f"{split} load({cards}); press('6', '0', 'Enter'); return sent()") == [
        ["1", "labelled", 1, 7],
        ["2", "labelled", 1],
    ]


def test_the_outbox_outlasts_a_reload_until_each_event_has_its_receipt(js):
    reloaded = "press('1', '0'); table.save(); load();"
    receipt = "hear({refusals: {[table.outbox[0].id]: ''}}); table.save(); load();"
    assert js(f"{reloaded} {receipt} return sent()") == [["2", "none"]]
    assert js(f"{reloaded} return table.card.id") == 3
