recto_room(adapt SOURCES
  backprop.cpp cross_validation.cpp fit.cpp fit_plan.cpp head.cpp head_fit.cpp labelling_sheet.cpp
  learner.cpp network_fit.cpp suggest.cpp
  USES api sheets)
recto_embed_text(recto_adapt labelling_sheet.html)
