# Tests every change, and publishes the default branch. docs/publishing.md has the one-time setup.
name: Book

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  build:
    # Its image has Chrome and npm, which the browser tests need.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: make test
      - run: make pdf
      - run: cp _build/book.pdf _build/html/
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  pages:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  # The branch that Colab and Binder open. Nothing is pushed while repository.url is empty.
  launch:
    needs: pages
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ secrets.LAUNCH_TOKEN || github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: gh auth setup-git
      - run: make launch
