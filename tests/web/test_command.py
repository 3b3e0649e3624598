import shutil
import socket
import subprocess
import sys
import time

from tests.processes import UNPRIVILEGED, run
from tests.sounds import greeting, join, silence, write
from tests.web.serving import command, get, hits_of, id_of, serving


def test_paths_are_indexed_while_serving(archive, tmp_path):
    write(tmp_path / "talk.wav", greeting())
    with serving(archive, tmp_path) as client:
        while get(client, "status")["indexing"]:
            time.sleep(0.05)
        assert get(client, "find", q="radio")["total"] == 1


def test_a_read_only_index_is_served_on_loopback_and_says_why_it_keeps_nothing(collection, tmp_path):
    shutil.copytree(collection, tmp_path, dirs_exist_ok=True)
    for path in [*(tmp_path / ".earmark").iterdir(), tmp_path / ".earmark"]:
        path.chmod(0o500)
    with command(tmp_path, prefix=UNPRIVILEGED) as client:
        assert client.base_url.host == "127.0.0.1"
        (hit,) = hits_of(get(client, "find", q="Holzapfel"))
        response = client.put("api/decisions", json=hit | {"decision": "keep"})
    assert response.status_code == 409
    assert "cannot save decisions there: Permission denied" in response.json()["detail"]


def test_ctrl_c_is_quiet_while_a_player_holds_a_request_open(archive, tmp_path):
    archive.add(write(tmp_path / "long.wav", join(greeting(), silence(600))))
    with socket.socket() as player, command(tmp_path) as client:
        player.connect((client.base_url.host, client.base_url.port))
        player.sendall(
            f"GET /api/recordings/{id_of(client, 'long')}/media HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        )
        assert player.recv(12) == b"HTTP/1.1 200"


def test_a_taken_port_and_a_missing_path_are_errors(client, tmp_path):
    for arguments, cause in [(["--port", client.base_url.port], "in use"), (["nowhere"], "no such file")]:
        done = run(tmp_path, "serve", "--no-open", *arguments, timeout=120)
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
        assert cause in done.stderr


def test_other_commands_do_not_load_the_server():
    code = "import sys; from earmark.cli.app import make_app; make_app()"
    code += "; print(*{'fastapi', 'uvicorn', 'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
