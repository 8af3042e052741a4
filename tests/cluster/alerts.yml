# For "promtool test rules", beside a copy of the rules.
rule_files: [rules.yml]
evaluation_interval: 10s
tests:
  - interval: 10s
    input_series:
      - {series: 'up{job="dcgm",instance="a"}', values: 1x9}
      - {series: 'DCGM_FI_DEV_XID_ERRORS{instance="a",gpu="0",err_code="79"}', values: _ 79x8}
      - {series: 'DCGM_FI_DEV_XID_ERRORS{instance="a",gpu="1",err_code="119"}', values: _ 119x8}
      - {series: 'DCGM_FI_DEV_XID_ERRORS{instance="a",gpu="2",err_code="31"}', values: _ 31x8}
      - {series: 'DCGM_FI_DEV_XID_ERRORS{instance="a",gpu="3",err_code="92"}', values: _ 92x8}
      - {series: 'DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{instance="a",gpu="4"}', values: 0 1x8}
      - {series: 'DCGM_FI_DEV_ECC_SBE_VOL_TOTAL{instance="a",gpu="3"}', values: 0+50x9}
      - {series: 'DCGM_FI_DEV_ROW_REMAP_PENDING{instance="a",gpu="4"}', values: 0 1x8}
      - {series: 'DCGM_FI_DEV_ROW_REMAP_FAILURE{instance="a",gpu="5"}', values: 0 1x8}
      - {series: 'DCGM_FI_DEV_CLOCKS_EVENT_REASONS{instance="a",gpu="5"}', values: 1 263x8}
      - {series: 'DCGM_FI_DEV_CLOCKS_EVENT_REASONS{instance="a",gpu="6"}', values: 0 64x8}
      - {series: 'DCGM_FI_DEV_CLOCKS_EVENT_REASONS{instance="a",gpu="7"}', values: 0 8x8}
      - {series: 'DCGM_FI_DEV_PCIE_LINK_WIDTH{instance="a",gpu="7"}', values: 16 4x8}
      - {series: 'DCGM_FI_DEV_PCIE_MAX_LINK_WIDTH{instance="a",gpu="7"}', values: 16x9}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 0s, exp_samples: []}
      - expr: count by (alertname, gpu) (ALERTS{alertstate="firing"})
        eval_time: 10s
        exp_samples:
          - {labels: '{alertname="GpuOffBus",gpu="0"}', value: 1}
          - {labels: '{alertname="GpuNeedsReset",gpu="1"}', value: 1}
          - {labels: '{alertname="GpuUncorrectableEcc",gpu="4"}', value: 1}
          - {labels: '{alertname="GpuRemapPending",gpu="4"}', value: 1}
          - {labels: '{alertname="GpuRemapFailed",gpu="5"}', value: 1}
          - {labels: '{alertname="GpuSlowedDown",gpu="6"}', value: 1}
          - {labels: '{alertname="GpuSlowedDown",gpu="7"}', value: 1}
          - {labels: '{alertname="GpuPcieDegraded",gpu="7"}', value: 1}
    alert_rule_test:
      - alertname: GpuOffBus
        eval_time: 10s
        exp_alerts:
          - exp_labels: {instance: a, gpu: "0", err_code: "79", severity: critical}
            exp_annotations: {summary: GPU 0 of a has fallen off the bus. Drain and reboot.}

  # a loses one GPU of two, b its only one, c its exporter, and d gets a new board.
  - interval: 10s
    input_series:
      - {series: 'up{job="dcgm",instance="a"}', values: 1x12}
      - {series: 'up{job="dcgm",instance="b"}', values: 1x12}
      - {series: 'up{job="dcgm",instance="c"}', values: 1 0x11}
      - {series: 'up{job="dcgm",instance="d"}', values: 1x12}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{job="dcgm",instance="a",pci_bus_id="1"}', values: 30x12}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{job="dcgm",instance="a",pci_bus_id="2"}', values: 30 stale}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{job="dcgm",instance="b",pci_bus_id="1"}', values: 30 stale}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{job="dcgm",instance="c",pci_bus_id="1"}', values: 30 stale}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{job="dcgm",instance="d",pci_bus_id="1",UUID="old"}', values: 30 30 stale}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{job="dcgm",instance="d",pci_bus_id="1",UUID="new"}', values: _ 30x11}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{alertname="GpuMissing",instance="a"}', value: 1}
          - {labels: '{alertname="GpuMissing",instance="b"}', value: 1}
      - expr: count by (instance) (ALERTS{alertstate="firing",alertname="GpuMetricsDown"})
        eval_time: 80s
        exp_samples:
          - {labels: '{instance="c"}', value: 1}
