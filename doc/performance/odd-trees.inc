.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =================  =======  =======  ========  =====  ======  =====
   Model              qdev ns  qdev ns  Fastest   Its    Its     Speed
                      at 32    at 1     peer      batch  ns      at 32
   =================  =======  =======  ========  =====  ======  =====
   catboost_1325x67   461      2,280    CatBoost  4096   1,420   3.08x
   catboost_13x409    95.1     318      CatBoost  4096   485     5.10x
   catboost_220x93    73.1     456      CatBoost  4096   510     6.98x
   catboost_31x23     40.8     234      CatBoost  4096   144     3.52x
   catboost_364x1216  386      2,220    oneDAL    4096   2,640   6.84x
   lightgbm_14x14     60.8     303      oneDAL    4096   234     3.85x
   lightgbm_1894x55   5,310    15,600   oneDAL    256    96,000  18x
   lightgbm_200x1583  912      2,820    oneDAL    4096   3,970   4.35x
   lightgbm_371x102   801      2,490    oneDAL    4096   5,080   6.34x
   lightgbm_45x316    158      553      oneDAL    4096   624     3.95x
   xgboost_112x108    280      967      oneDAL    4096   733     2.62x
   xgboost_12x933     180      411      oneDAL    4096   340     1.89x
   xgboost_1940x24    2,570    8,350    oneDAL    256    17,200  6.69x
   xgboost_298x288    2,080    4,600    oneDAL    4096   5,120   2.46x
   xgboost_78x57      318      869      oneDAL    4096   1,160   3.67x
   geometric mean                                                4.49x
   =================  =======  =======  ========  =====  ======  =====
