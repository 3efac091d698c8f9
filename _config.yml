title: Model Selection and Classification
author: ""
copyright: ""

only_build_toc_files: true
# only_build_toc_files does not look inside hidden folders such as .venv.
exclude_patterns: [".*", "_build", "**.ipynb_checkpoints", "homework"]

execute:
  # A cache would serve stale results after the library changes.
  execute_notebooks: force
  timeout: 300
  stderr_output: error

parse:
  # Only syntax that JupyterLab also understands.
  myst_enable_extensions: [dollarmath]

html:
  extra_footer: Text under CC BY 4.0, code under the MIT licence, data under its own licences.

repository:
  url: ""

sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  local_extensions:
    notebook_pages: book/_ext
  recursive_update: true
  config:
    language: en
    nitpicky: true
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_show_copyright: false
    html_theme_options:
      footer_content_items: [extra-footer.html]
      use_download_button: true
      use_fullscreen_button: false
    myst_heading_anchors: 3
    # A cell that crashes stops the build even without -W.
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    mathjax3_config:
      # Formulas inside folded boxes cannot be measured, and would come out a different size.
      chtml: {matchFontHeight: false, scale: 1.1}
