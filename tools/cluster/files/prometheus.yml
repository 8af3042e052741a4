# Written anew by each "mockgpu cluster up". Rules go into alerts.yml.
global:
  scrape_interval: @INTERVAL@s
  evaluation_interval: @INTERVAL@s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: dcgm
    static_configs:@TARGETS@
