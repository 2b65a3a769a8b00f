"""Makes the packages from a finished build. `make package` calls it."""

import shutil
import sys

from deb import make_deb
from tarball import make_tarball
from tools import BUILD, conda_client, fresh_folder

if __name__ == "__main__":
    output = fresh_folder(BUILD / "dist")
    if shutil.which("dpkg-deb"):
        print("Made", make_deb(output))
    if not conda_client():
        sys.exit(
            "The tarball, and agents that run on older systems than this one, are built with "
            "conda-forge's compilers: install micromamba, and run `make package` again."
        )
    print("Made", make_tarball(output))
