.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
   Model                  qdev ns  qdev ns  Fastest       Its    Its     Speed          Target  Speed  Share
                          at 32    at 1     peer          batch  ns      at 32          at 32   at 1   of peak
   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
   lightgbm               130      455      oneDAL        4096   1,020   7.86x          6x
   xgboost                161      545      oneDAL        4096   585     3.63x          3x
   catboost               95.3     408      CatBoost      4096   324     3.40x (short)  5x
   lightgbm_flows         98.1     369      LightGBM      4096   2,470   25x            5x
   xgboost_flows          166      554      XGBoost       4096   1,380   8.28x          4x
   lightgbm_poisson       42.4     246      LightGBM      4096   563     13x            3x
   deep_forest_onnx       276      619      ONNX Runtime  4096   1,540   5.56x          5x      7.82x
   isolation_forest_onnx  121      570      ONNX Runtime  4096   6,400   53x            15x     746x
   one_class_svm_onnx     253      475      ONNX Runtime  256    2,770   11x            10x     13x    2%
   svc_onnx               353      770      ONNX Runtime  256    4,430   13x            10x     11x    2%
   knn_onnx               668      1,060    ONNX Runtime  256    17,100  26x            8x      970x
   dataframe_onnx         218      1,250    ONNX Runtime  4096   455     2.08x (short)  3x      20x    1%
   geometric mean                                                        9.55x                  51x
   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
