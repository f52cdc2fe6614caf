.. Written by devtools/bench.sh --doc.

.. table:: Time to load, and the memory that qdev then holds beside its scratch

   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
   Model                       qdev    Fastest       Its     Speed    Weights  Scratch  Held  Held over
                               us      peer          us      over it  KiB      KiB      KiB   weights
   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
   cnn1d_f32                   955     ONNX Runtime  1,140   1.19x    22.5     203      63.4  2.81x
   cnn1d_int8                  934     LiteRT        370     0.40x    5.80     206      44.5  7.68x
   forest                      22,600  ONNX Runtime  17,300  0.77x    815      27.3     903   1.11x
   mlp_m_f32                   724     ONNX Runtime  947     1.31x    66.8     68.6     113   1.69x
   mlp_m_int8                  671     LiteRT        315     0.47x    17.3     46.2     37.9  2.20x
   mlp_s_f32                   432     ONNX Runtime  982     2.27x    4.32     17.8     8.41  1.95x
   mlp_s_int8                  491     LiteRT        334     0.68x    1.23     10.2     8.29  6.76x
   catboost                    3,650   CatBoost      1,090   0.30x    228      16.8     176   0.77x
   dataframe_onnx              1,190   ONNX Runtime  2,480   2.09x    1.20     26.1     51.9  43x
   deep_forest_onnx            12,300  ONNX Runtime  11,500  0.93x    399      12.9     427   1.07x
   float64_onnx                559     ONNX Runtime  1,140   2.04x    0.398    15.8     25.6  64x
   isolation_forest_onnx       16,900  ONNX Runtime  56,700  3.35x    155      6.56     153   0.99x
   knn_onnx                    929     ONNX Runtime  1,890   2.03x    28.7     259      51.8  1.80x
   lightgbm                    3,880   LightGBM      2,660   0.69x    191      14.7     132   0.69x
   lightgbm_flows              2,240   LightGBM      1,490   0.67x    91.7     13.9     74.7  0.81x
   lightgbm_poisson            879     LightGBM      637     0.72x    22.9     35.1     34.3  1.49x
   one_class_svm_onnx          673     ONNX Runtime  599     0.89x    15.7     83.8     30.1  1.92x
   svc_onnx                    805     ONNX Runtime  634     0.79x    22.0     115      36.8  1.67x
   xgboost                     4,380   XGBoost       2,650   0.60x    240      14.7     191   0.80x
   xgboost_flows               22,700  XGBoost       14,900  0.66x    179      19.1     143   0.80x
   dga_bigru                   1,380   LiteRT        684     0.50x    53.6     53.1     83.2  1.55x
   dga_bigru_loop_onnx         2,120   ONNX Runtime  7,730   3.65x    21.2     69.3     43.2  2.03x
   dga_bigru_onnx              1,200   ONNX Runtime  1,540   1.28x    42.0     61.1     80.9  1.92x
   dga_conv                    607     LiteRT        432     0.71x    14.9     53.1     38.4  2.57x
   dga_lstm2_onnx              1,580   ONNX Runtime  2,840   1.80x    64.8     245      98.7  1.52x
   dga_lstm_masked             1,290   LiteRT        582     0.45x    94.2     120      122   1.29x
   flow_attention              1,410   LiteRT        624     0.44x    36.8     297      90.2  2.45x
   flow_lstm_autoencoder_onnx  1,520   ONNX Runtime  3,280   2.16x    52.0     283      64.2  1.23x
   flow_transformer_onnx       2,460   ONNX Runtime  10,700  4.37x    62.7     308      144   2.30x
   packet_gru_step_onnx        734     ONNX Runtime  1,320   1.79x    14.4     39.1     18.5  1.29x
   url_lstm                    2,370   LiteRT        523     0.22x    52.9     257      118   2.23x
   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
