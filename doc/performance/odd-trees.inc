.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =================  =======  =======  ========  =====  ======  =====
   Model              qdev ns  qdev ns  Fastest   Its    Its     Speed
                      at 32    at 1     peer      batch  ns      at 32
   =================  =======  =======  ========  =====  ======  =====
   catboost_1325x67   457      2,180    CatBoost  4096   1,410   3.09x
   catboost_13x409    95.4     331      CatBoost  4096   471     4.94x
   catboost_220x93    71.6     462      CatBoost  4096   498     6.96x
   catboost_31x23     38.9     222      CatBoost  4096   140     3.59x
   catboost_364x1216  386      2,230    oneDAL    4096   2,600   6.74x
   lightgbm_14x14     59.0     288      oneDAL    4096   232     3.92x
   lightgbm_1894x55   5,340    15,600   oneDAL    256    96,200  18x
   lightgbm_200x1583  911      2,820    oneDAL    4096   3,980   4.37x
   lightgbm_371x102   801      2,510    oneDAL    4096   4,810   6.01x
   lightgbm_45x316    157      570      oneDAL    4096   551     3.51x
   xgboost_112x108    287      970      oneDAL    4096   720     2.50x
   xgboost_12x933     186      436      oneDAL    4096   525     2.83x
   xgboost_1940x24    2,570    8,290    oneDAL    256    18,200  7.06x
   xgboost_298x288    2,040    4,510    oneDAL    4096   5,090   2.50x
   xgboost_78x57      316      869      oneDAL    4096   1,160   3.66x
   geometric mean                                                4.56x
   =================  =======  =======  ========  =====  ======  =====
