# `deno task export` adds the folders and the navigation.
site_name: sgemm-ladder
site_description: How a GPU matrix multiply gets fast, one kernel at a time.
# Plain .html links work from a folder on disk and under any GitHub Pages path.
use_directory_urls: false
theme:
  name: material
  font: false
  features: [navigation.footer, navigation.sections, navigation.top, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      toggle: { icon: material/weather-night, name: Dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      toggle: { icon: material/weather-sunny, name: Light }
markdown_extensions:
  - attr_list
  - toc: { permalink: true }
validation:
  nav: { omitted_files: ignore }
extra_css: [assets/course.css]
