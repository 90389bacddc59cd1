# Publishes the site on each push to main. In the repository's Settings, under Pages, set Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages
  cancel-in-progress: false

env:
  # Where pip gets explorable, which is not on a package index. If this is empty, FILL IT IN with either
  #   the address of its repository:         "git+https://github.com/OWNER/explorable@COMMIT"
  #   or a wheel that you commit here:       "./vendor/explorable-VERSION-py3-none-any.whl"
  EXPLORABLE_SOURCE: ""

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install explorable
        run: |
          if [ -z "$EXPLORABLE_SOURCE" ]; then
            echo "::error file=.github/workflows/pages.yml::Fill in EXPLORABLE_SOURCE with where to install explorable from."
            exit 1
          fi
          python -m pip install "$EXPLORABLE_SOURCE"
          if [ -f requirements.txt ]; then python -m pip install -r requirements.txt; fi
      - uses: actions/cache@v5
        with:
          path: .explorable-cache
          key: explorable-${{ github.sha }}
          restore-keys: explorable-
      - run: explorable check
      - run: explorable build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
