"""Runs supysonic on a folder: `python -m tests.supysonic_server STATE MUSIC`.

It prints its port, and then scans again for each line of its input, until that ends.
"""

import os
import sys
import threading
from pathlib import Path

from supysonic import db
from supysonic.config import DefaultConfig
from supysonic.managers.user import UserManager
from supysonic.scanner import Scanner
from supysonic.web import create_application
from waitress import create_server

from tests.music_servers import PASSWORDS


def main(state, music):
    config = DefaultConfig()
    config.BASE["database_uri"] = f"sqlite:///{state}/supysonic.db"
    config.WEBAPP |= {"cache_dir": str(state), "mount_webui": False, "log_level": "CRITICAL"}
    config.DAEMON["socket"] = str(state / "socket")
    application = create_application(config)
    server = create_server(application, host="127.0.0.1", port=0)
    application.config["LISTENBRAINZ"]["api_url"] = f"http://127.0.0.1:{server.effective_port}"
    db.open_connection()
    for name, password in PASSWORDS.items():
        UserManager.add(name, password)
    db.Folder.create(root=True, name="music", path=str(music))
    db.close_connection()
    threading.Thread(target=server.run, daemon=True).start()
    while True:
        scanner = Scanner(force=True)
        scanner.queue_folder("music")
        scanner.run()
        print(server.effective_port, flush=True)
        if not sys.stdin.readline():
            os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
