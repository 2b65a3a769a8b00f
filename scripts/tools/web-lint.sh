# shellcheck shell=bash
# The linters and the formatter of web/.
command -v npm >/dev/null || "$SCRIPTS/install-packages" npm
echo '{ "private": true }' >package.json
npm install --silent --no-audit --no-fund --no-package-lock \
    eslint@9.17.0 @eslint/js@9.17.0 typescript@5.7.2 prettier@3.4.2
