.. Written by devtools/bench.sh --doc.

.. table:: Time to load, and the memory that qdev then holds beside its scratch

   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
   Model                       qdev    Fastest       Its     Speed    Weights  Scratch  Held  Held over
                               us      peer          us      over it  KiB      KiB      KiB   weights
   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
   cnn1d_f32                   894     ONNX Runtime  1,100   1.23x    22.5     203      61.3  2.72x
   cnn1d_int8                  800     LiteRT        387     0.48x    5.80     206      40.7  7.01x
   forest                      21,800  ONNX Runtime  18,400  0.84x    815      27.3     903   1.11x
   mlp_m_f32                   736     ONNX Runtime  934     1.27x    66.8     68.6     109   1.63x
   mlp_m_int8                  766     LiteRT        366     0.48x    17.3     37.7     89.3  5.17x
   mlp_s_f32                   416     ONNX Runtime  1,140   2.75x    4.32     17.8     8.41  1.95x
   mlp_s_int8                  477     LiteRT        333     0.70x    1.23     10.2     12.1  9.90x
   catboost                    3,440   CatBoost      1,200   0.35x    228      16.8     176   0.77x
   dataframe_onnx              1,220   ONNX Runtime  2,440   2.00x    1.20     26.1     51.9  43x
   deep_forest_onnx            12,100  ONNX Runtime  11,200  0.93x    399      12.9     427   1.07x
   float64_onnx                571     ONNX Runtime  961     1.68x    0.398    15.8     25.6  64x
   isolation_forest_onnx       16,400  ONNX Runtime  58,300  3.55x    155      6.56     153   0.99x
   knn_onnx                    1,020   ONNX Runtime  2,070   2.04x    28.7     259      51.8  1.80x
   lightgbm                    3,930   LightGBM      2,630   0.67x    191      14.7     132   0.69x
   lightgbm_flows              2,170   LightGBM      1,440   0.66x    91.7     13.9     74.7  0.81x
   lightgbm_poisson            912     LightGBM      587     0.64x    22.9     35.1     34.3  1.49x
   one_class_svm_onnx          676     ONNX Runtime  664     0.98x    15.7     83.8     30.1  1.92x
   svc_onnx                    891     ONNX Runtime  776     0.87x    22.0     115      36.8  1.67x
   xgboost                     4,760   XGBoost       2,670   0.56x    240      14.7     191   0.80x
   xgboost_flows               23,800  XGBoost       14,100  0.59x    179      19.1     143   0.80x
   dga_bigru                   1,290   LiteRT        781     0.61x    53.6     53.1     83.2  1.55x
   dga_bigru_loop_onnx         1,850   ONNX Runtime  7,240   3.91x    21.2     69.3     43.2  2.03x
   dga_bigru_onnx              1,190   ONNX Runtime  1,470   1.24x    42.0     61.1     80.9  1.92x
   dga_conv                    659     LiteRT        429     0.65x    14.9     53.1     38.4  2.57x
   dga_lstm2_onnx              1,530   ONNX Runtime  2,720   1.77x    64.8     245      98.7  1.52x
   dga_lstm_masked             1,290   LiteRT        616     0.48x    94.2     120      122   1.29x
   flow_attention              1,400   LiteRT        787     0.56x    36.8     297      89.4  2.43x
   flow_lstm_autoencoder_onnx  1,490   ONNX Runtime  3,150   2.11x    52.0     283      64.2  1.23x
   flow_transformer_onnx       2,140   ONNX Runtime  10,200  4.74x    62.7     308      144   2.30x
   packet_gru_step_onnx        569     ONNX Runtime  1,240   2.18x    14.4     39.1     18.5  1.29x
   url_lstm                    2,240   LiteRT        578     0.26x    52.9     257      118   2.23x
   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
