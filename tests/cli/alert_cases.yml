# For `promtool test rules`. Each alert has a series that sets it off, and one that must not.
rule_files:
  - ../../userspace/cli/status/alerts.yml
tests:
  - interval: 1m
    input_series:
      - { series: 'eccp_card_up{path="well"}', values: 1x40 }
      - { series: 'eccp_card_up{path="down"}', values: 1x20 0x19 }
      - { series: 'eccp_card_up{path="gone"}', values: 1x20 stale }
      - { series: 'eccp_card_resets_total{path="well"}', values: 2x40 }
      - { series: 'eccp_card_resets_total{path="reset"}', values: 0x20 1x19 }
      - { series: 'eccp_card_faults_total{path="faulty"}', values: 0x20 1x19 }
      - { series: 'eccp_card_checksum_errors_total{path="well"}', values: 2x40 }
      - { series: 'eccp_card_checksum_errors_total{path="noisy"}', values: 0x20 1x19 }
      - { series: 'eccp_process_checksum_errors_total{command="well"}', values: 2x40 }
      - { series: 'eccp_process_checksum_errors_total{command="noisy"}', values: 0x20 1x19 }
      - { series: 'eccp_card_shedding{path="well"}', values: 0x40 }
      - { series: 'eccp_card_sheddings_total{path="well"}', values: 0x5 2x34 }
      - { series: 'eccp_card_shedding{path="hot"}', values: 1x40 }
      - { series: 'eccp_card_sheddings_total{path="flickering"}', values: 0x35 1x4 }
      - { series: 'eccp_card_pending_requests{path="well"}', values: 30x40 }
      - { series: 'eccp_card_pending_requests{path="full"}', values: 900x40 }
      - series: eccp_process_operations_total{command="well",place="card"}
        values: 0+9x40
      - series: eccp_process_operations_total{command="recovered",place="software"}
        values: 5x40
      - series: eccp_process_operations_total{command="failing",place="software"}
        values: 0+9x40
      - series: eccp_process_operations_total{command="new",place="software"}
        values: _x35 3x5
    promql_expr_test:
      - expr: count by (alertname, path, command) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="EccpCardDown",path="down"}', value: 1 }
          - { labels: '{alertname="EccpCardGone",path="gone"}', value: 1 }
          - { labels: '{alertname="EccpCardFaulty",path="reset"}', value: 1 }
          - { labels: '{alertname="EccpCardFaulty",path="faulty"}', value: 1 }
          - { labels: '{alertname="EccpChecksumErrors",path="noisy"}', value: 1 }
          - { labels: '{alertname="EccpChecksumErrors",command="noisy"}', value: 1 }
          - { labels: '{alertname="EccpCardHot",path="hot"}', value: 1 }
          - { labels: '{alertname="EccpCardHot",path="flickering"}', value: 1 }
          - { labels: '{alertname="EccpCardSaturated",path="full"}', value: 1 }
          - { labels: '{alertname="EccpInSoftware",command="failing"}', value: 1 }
          - { labels: '{alertname="EccpInSoftware",command="new"}', value: 1 }

  - interval: 1m
    input_series:
      - { series: 'eccp_host_wrapping_key_configured{instance="plain"}', values: 0x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="plain",path="0"}', values: 0x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="plain",path="1"}', values: 0x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="lost",path="0"}', values: 1x20 0x19 }
      - { series: 'eccp_host_wrapping_key_configured{instance="unloaded"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="unloaded",path="0"}', values: 0x40 }
      - { series: 'eccp_host_wrapping_key_configured{instance="well"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="well",path="0"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="well",path="1"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_info{instance="well",path="0",id="a"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_info{instance="well",path="1",id="a"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_info{instance="split",path="0",id="a"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_info{instance="split",path="1",id="b"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_info{instance="half",path="0",id="a"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="half",path="0"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_loaded{instance="half",path="1"}', values: 0x40 }
      - { series: 'eccp_card_wrapping_key_in_boot_file{instance="well"}', values: 1x40 }
      - { series: 'eccp_card_wrapping_key_in_boot_file{instance="stale"}', values: 0x40 }
      - { series: 'eccp_card_entropy_source_healthy{instance="well"}', values: 1x40 }
      - { series: 'eccp_card_entropy_source_healthy{instance="stuck"}', values: 1x20 0x19 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="EccpWrappingKeyMissing",instance="lost"}', value: 1 }
          - { labels: '{alertname="EccpWrappingKeyMissing",instance="unloaded"}', value: 1 }
          - { labels: '{alertname="EccpWrappingKeysDiffer",instance="split"}', value: 1 }
          - { labels: '{alertname="EccpWrappingKeysDiffer",instance="half"}', value: 1 }
          - { labels: '{alertname="EccpWrappingKeyNotInBootFile",instance="stale"}', value: 1 }
          - { labels: '{alertname="EccpEntropySourceFailed",instance="stuck"}', value: 1 }
