.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
   Model                  qdev ns  qdev ns  Fastest       Its    Its     Speed          Target  Speed  Share
                          at 32    at 1     peer          batch  ns      at 32          at 32   at 1   of peak
   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
   lightgbm               131      441      oneDAL        4096   1,040   7.94x          6x
   xgboost                159      553      oneDAL        4096   590     3.71x          3x
   catboost               91.6     397      CatBoost      4096   326     3.56x (short)  5x
   lightgbm_flows         96.2     372      LightGBM      4096   2,490   26x            5x
   xgboost_flows          164      558      XGBoost       4096   1,390   8.51x          4x
   lightgbm_poisson       42.5     246      LightGBM      4096   546     13x            3x
   deep_forest_onnx       269      615      ONNX Runtime  4096   1,530   5.70x          5x      7.81x
   isolation_forest_onnx  118      562      ONNX Runtime  4096   6,430   55x            15x     753x
   one_class_svm_onnx     253      471      ONNX Runtime  256    2,790   11x            10x     13x    2%
   svc_onnx               353      767      ONNX Runtime  256    4,440   13x            10x     12x    2%
   knn_onnx               664      1,050    ONNX Runtime  256    17,000  26x            8x      980x
   dataframe_onnx         212      1,170    ONNX Runtime  4096   458     2.15x (short)  3x      21x    1%
   geometric mean                                                        9.72x                  52x
   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
