.. Written by devtools/bench.sh --doc.

.. table:: Time to load, and the memory that qdev then holds beside its scratch

   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
   Model                       qdev    Fastest       Its     Speed    Weights  Scratch  Held  Held over
                               us      peer          us      over it  KiB      KiB      KiB   weights
   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
   cnn1d_f32                   850     ONNX Runtime  917     1.08x    22.5     203      63.4  2.81x
   cnn1d_int8                  728     LiteRT        307     0.42x    5.80     206      44.5  7.68x
   forest                      20,200  ONNX Runtime  15,200  0.75x    815      27.3     865   1.06x
   mlp_m_f32                   643     ONNX Runtime  842     1.31x    66.8     68.6     113   1.69x
   mlp_m_int8                  622     LiteRT        299     0.48x    17.3     46.2     37.9  2.20x
   mlp_s_f32                   335     ONNX Runtime  847     2.53x    4.32     17.8     8.41  1.95x
   mlp_s_int8                  361     LiteRT        290     0.80x    1.23     10.2     8.29  6.76x
   catboost                    3,380   CatBoost      1,010   0.30x    228      16.8     176   0.77x
   dataframe_onnx              1,170   ONNX Runtime  2,150   1.83x    1.20     26.1     51.9  43x
   deep_forest_onnx            11,700  ONNX Runtime  10,200  0.87x    399      12.9     427   1.07x
   float64_onnx                555     ONNX Runtime  801     1.44x    0.398    15.8     25.6  64x
   isolation_forest_onnx       15,800  ONNX Runtime  53,100  3.37x    155      6.56     153   0.99x
   knn_onnx                    940     ONNX Runtime  1,520   1.61x    28.7     259      51.8  1.80x
   lightgbm                    3,830   LightGBM      2,480   0.65x    191      14.7     132   0.69x
   lightgbm_flows              2,160   LightGBM      1,310   0.61x    91.7     13.9     74.7  0.81x
   lightgbm_poisson            861     LightGBM      558     0.65x    22.9     35.1     34.3  1.49x
   one_class_svm_onnx          682     ONNX Runtime  495     0.73x    15.7     83.8     30.1  1.92x
   svc_onnx                    782     ONNX Runtime  604     0.77x    22.0     115      36.8  1.67x
   xgboost                     4,180   XGBoost       2,450   0.59x    240      14.7     191   0.80x
   xgboost_flows               19,100  XGBoost       11,700  0.61x    179      19.1     135   0.76x
   dga_bigru                   1,200   LiteRT        539     0.45x    53.6     53.1     83.2  1.55x
   dga_bigru_loop_onnx         1,730   ONNX Runtime  6,440   3.72x    21.2     69.3     43.2  2.03x
   dga_bigru_onnx              1,100   ONNX Runtime  1,320   1.20x    42.0     61.1     80.9  1.92x
   dga_conv                    586     LiteRT        385     0.66x    14.9     53.1     38.4  2.57x
   dga_lstm2_onnx              1,370   ONNX Runtime  2,240   1.64x    64.8     245      98.7  1.52x
   dga_lstm_masked             1,230   LiteRT        492     0.40x    94.2     120      122   1.29x
   flow_attention              1,220   LiteRT        608     0.50x    36.8     297      90.2  2.45x
   flow_lstm_autoencoder_onnx  1,190   ONNX Runtime  2,720   2.29x    52.0     283      64.2  1.23x
   flow_transformer_onnx       2,000   ONNX Runtime  8,990   4.49x    62.7     308      144   2.30x
   packet_gru_step_onnx        543     ONNX Runtime  1,170   2.15x    14.4     39.1     18.5  1.29x
   url_lstm                    2,330   LiteRT        507     0.22x    52.9     257      118   2.23x
   ==========================  ======  ============  ======  =======  =======  =======  ====  =========
