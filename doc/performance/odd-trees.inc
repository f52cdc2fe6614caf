.. Written by devtools/bench.sh --doc.

.. table:: Time for each sample, and speed over the fastest peer, by burst size

   =================  =======  =======  ========  =====  ======  =====
   Model              qdev ns  qdev ns  Fastest   Its    Its     Speed
                      at 32    at 1     peer      batch  ns      at 32
   =================  =======  =======  ========  =====  ======  =====
   catboost_1325x67   455      2,220    CatBoost  4096   1,390   3.04x
   catboost_13x409    92.5     326      CatBoost  4096   465     5.02x
   catboost_220x93    72.6     462      CatBoost  4096   500     6.89x
   catboost_31x23     40.8     226      CatBoost  4096   138     3.38x
   catboost_364x1216  391      2,210    oneDAL    4096   2,590   6.62x
   lightgbm_14x14     61.4     289      oneDAL    4096   232     3.78x
   lightgbm_1894x55   5,270    15,600   oneDAL    256    76,300  14x
   lightgbm_200x1583  887      2,930    oneDAL    4096   3,880   4.38x
   lightgbm_371x102   792      2,500    oneDAL    4096   4,680   5.91x
   lightgbm_45x316    157      538      oneDAL    4096   507     3.23x
   xgboost_112x108    278      974      oneDAL    4096   714     2.57x
   xgboost_12x933     185      417      oneDAL    4096   282     1.52x
   xgboost_1940x24    2,550    8,340    oneDAL    256    17,400  6.79x
   xgboost_298x288    2,030    4,570    oneDAL    4096   4,940   2.44x
   xgboost_78x57      311      892      oneDAL    4096   1,140   3.66x
   geometric mean                                                4.24x
   =================  =======  =======  ========  =====  ======  =====
