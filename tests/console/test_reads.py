import html
import re


def test_an_admin_filters_and_pages_the_read_log(service, console, ada, bob, scope):
    me = console(service.agent(admin=True))
    assert "No reads match" in me.get("/console/reads", scope=scope).words
    tea = ada.entry("Green tea.")["id"]
    bob.word_hits("tea")
    for _ in range(25):
        ada.call("read_memory", id=tea)
    first = me.get("/console/reads", id=f" {tea} ", agent="")
    assert first.text.count(f'href="/console/memories/{tea}"') == 25 and bob.name not in first.words
    last = me.get(html.unescape(re.search(r'rel="next" href="(.*?)"', first.text)[1]))
    assert f"{bob.name} was shown 1 memory in a search by words" in last.words and ada.name not in last.words
    assert ada.name not in me.get("/console/reads", scope=scope, agent=bob.name).words
    assert 'value="&lt;b&gt;"' in me.get("/console/reads", status=400, scope="<b>").text


def test_others_cannot_see_it_and_what_the_console_shows_them_is_logged(service, console, ada, scope):
    me, tea = console(ada), ada.entry("Green tea.")["id"]
    assert "/console/reads" not in me.get("/console/memories", scope=scope).text
    assert "Only an admin" in me.get("/console/reads", status=403).words
    (read,) = service.agent(scope, admin=True).call("list_reads")["items"]
    assert (read["agent"], read["operation"], read["ids"]) == (ada.name, "list_memories", [tea])
