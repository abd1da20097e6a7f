CARTS = '''"""Stores carts."""


def load_cart(user):
    return database.carts.get(user)
'''


def test_briefings_and_their_sidecars(shell, writer):
    shell.act_as(writer)
    shell.git("init", "--initial-branch", "main")
    shell.commit("Begin", {"shop/carts.py": CARTS})
    shell.run("import", "code")
    root, shell.folder = shell.folder, shell.folder / "shop"
    shell.run("save", "We decided to keep <b>carts</b> for a day", "--file", "carts.py")
    writer.save(writer.namespace, "My Wombat worry", scope="personal", files=["shop/carts.py"])

    told = shell.run("why", "carts.py").stdout
    assert "for a day" in told and "Wombat" in told and "load_cart:4" in told
    assert shell.run("find", "--exports", "load*").stdout.startswith("shop/carts.py (load_cart:4)")

    shell.run("why", "carts.py", "--write", "--budget", "200")
    sidecar = root / ".teamlore/why/shop/carts.py.md"
    assert "for a day" in sidecar.read_text() and "Wombat" not in sidecar.read_text()
    sidecar.write_bytes(sidecar.read_text().replace("\n", "\r\n").encode("utf-16"))
    shell.run("why", "--check")

    writer.save(writer.namespace, "Never cache a cart", files=["shop/"])
    assert "briefing has changed" in shell.run("why", "--check", expect=1).stdout
    (root / "shop/carts.py").write_text("x = 1\n")
    assert "file has changed" in shell.run("why", "--check", expect=1).stdout
    (root / "shop/carts.py").unlink()
    (root / ".teamlore/why/README.md").write_text("These are generated.\n")
    assert shell.json("why", "--write") == {"sidecars": {"shop/carts.py": "removed"}}
    assert "not written by" in shell.run("why", "--write", root / "README", expect=2).stderr
    (root / "carts.py").write_text("x = 1\n")
    assert shell.json("why", root / "carts.py")["path"] == "carts.py"
    assert "outside" in shell.run("why", "--write", "../../../x", expect=2).stderr
