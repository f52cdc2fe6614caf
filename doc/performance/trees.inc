.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
   Model                  qdev ns  qdev ns  Fastest       Its    Its     Speed          Target  Speed  Share
                          at 32    at 1     peer          batch  ns      at 32          at 32   at 1   of peak
   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
   lightgbm               130      442      oneDAL        4096   1,040   8.00x          6x
   xgboost                162      551      oneDAL        4096   590     3.65x          3x
   catboost               93.2     398      CatBoost      4096   330     3.54x (short)  5x
   lightgbm_flows         98.2     365      LightGBM      4096   2,510   26x            5x
   xgboost_flows          166      560      XGBoost       4096   1,390   8.40x          4x
   lightgbm_poisson       43.1     242      LightGBM      4096   568     13x            3x
   deep_forest_onnx       269      630      ONNX Runtime  4096   1,530   5.69x          5x      8.28x
   isolation_forest_onnx  119      570      ONNX Runtime  4096   6,950   58x            15x     769x
   one_class_svm_onnx     257      481      ONNX Runtime  256    2,780   11x            10x     13x    2%
   svc_onnx               355      782      ONNX Runtime  32     4,490   13x            10x     11x    2%
   knn_onnx               664      1,100    ONNX Runtime  256    17,100  26x            8x      940x
   dataframe_onnx         212      1,250    ONNX Runtime  4096   456     2.15x (short)  3x      20x    1%
   geometric mean                                                        9.74x                  51x
   =====================  =======  =======  ============  =====  ======  =============  ======  =====  =======
