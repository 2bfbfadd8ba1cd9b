# The papers' 24 datasets, then the field benchmark's 40. workflow/schemas/datasets.schema.yaml explains every
# key. Your own tables go under own_datasets in config.yaml.

catalog:
  australian:
    studies: [reduction]
    rows: 690
    features: 14
    classes: {"0": 383, "1": 307}
    nominal: [0, 3, 4, 5, 7, 8, 10, 11]
    fingerprint: "1dd6a5632428bb59"
    layout: {columns: 15, label: 14, delimiter: " "}
    uci:
      files: [statlog/australian/australian.dat]
      archive: 143/statlog+australian+credit+approval.zip

  breast-w:
    studies: [reduction]
    rows: 699
    features: 9
    classes: {"2": 458, "4": 241}
    fingerprint: "67706432d5e8f736"
    layout: {columns: 11, label: 10, drop: [0]}
    uci:
      files: [breast-cancer-wisconsin/breast-cancer-wisconsin.data]
      archive: 15/breast+cancer+wisconsin+original.zip
    openml: {id: 15}

  crx:
    studies: [reduction]
    rows: 690
    features: 15
    classes: {"+": 307, "-": 383}
    nominal: [0, 3, 4, 5, 6, 8, 9, 11, 12]
    fingerprint: "51174e339f3c93de"
    layout: {columns: 16, label: 15}
    uci:
      files: [credit-screening/crx.data]
      archive: 27/credit+approval.zip
    openml: {id: 29}

  glass:
    studies: [reduction]
    rows: 214
    features: 9
    classes: {"1": 70, "2": 76, "3": 17, "5": 13, "6": 9, "7": 29}
    fingerprint: "b9bd0ccad893a3af"
    layout: {columns: 11, label: 10, drop: [0]}
    uci:
      files: [glass/glass.data]
      archive: 42/glass+identification.zip
    openml: {id: 41, caveat: has its rows in another order, fingerprint: "0d72ba20072a8d49"}

  hepatitis:
    studies: [reduction]
    rows: 155
    features: 19
    classes: {"1": 32, "2": 123}
    nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 18]
    fingerprint: "7bf2f0fbc54394a5"
    layout: {columns: 20, label: 0}
    uci:
      files: [hepatitis/hepatitis.data]
      archive: 46/hepatitis.zip
    openml: {id: 55, caveat: is not confirmed to equal the UCI file, mean: 49.919415}

  ionosphere:
    studies: [reduction]
    rows: 351
    features: 34
    classes: {b: 126, g: 225}
    fingerprint: "aba96ba6123546c5"
    layout: {columns: 35, label: 34}
    uci:
      files: [ionosphere/ionosphere.data]
      archive: 52/ionosphere.zip
    openml: {id: 59}

  iris:
    studies: [reduction, gmdl]
    rows: 150
    features: 4
    classes: {Iris-setosa: 50, Iris-versicolor: 50, Iris-virginica: 50}
    fingerprint: "a8a8dd0e1fc30dfd"
    layout: {columns: 5, label: 4}
    uci:
      files: [iris/iris.data]
      archive: 53/iris.zip
    openml: {id: 61}

  liver:
    studies: [reduction]
    rows: 345
    features: 6
    classes: {"1": 145, "2": 200}
    fingerprint: "a5882bc335d583c0"
    layout: {columns: 7, label: 6}
    uci:
      files: [liver-disorders/bupa.data]
      archive: 60/liver+disorders.zip
    openml: {id: 8, label: selector}

  pima:
    studies: [reduction]
    rows: 768
    features: 8
    classes: {"0": 500, "1": 268}
    fingerprint: "0528e50c1c61337d"
    layout: {columns: 9, label: 8}
    uci:
      files: [pima-indians-diabetes/pima-indians-diabetes.data]
    openml: {id: 37}

  wine:
    studies: [reduction, gmdl]
    rows: 178
    features: 13
    classes: {"1": 59, "2": 71, "3": 48}
    fingerprint: "30c8f901c8537ba0"
    layout: {columns: 14, label: 0}
    uci:
      files: [wine/wine.data]
      archive: 109/wine.zip
    openml: {id: 187, caveat: is not confirmed to equal the UCI file, mean: 69.133663}

  adult:
    studies: [gmdl]
    rows: 32561
    features: 14
    classes: {"<=50K": 24720, ">50K": 7841}
    nominal: [1, 3, 5, 6, 7, 8, 9, 13]
    fingerprint: "a0c4ce19a0eba16b"
    layout: {columns: 15, label: 14}
    uci:
      files: [adult/adult.data]
      archive: 2/adult.zip
    openml: {id: 1119, drop: [ID], caveat: is not confirmed to equal the UCI file, mean: 31838.736}

  contrac:
    studies: [gmdl]
    rows: 1473
    features: 9
    classes: {"1": 629, "2": 333, "3": 511}
    nominal: [1, 2, 6, 7]
    fingerprint: "cdc1952281b8eb14"
    layout: {columns: 10, label: 9}
    uci:
      files: [cmc/cmc.data]
      archive: 30/contraceptive+method+choice.zip
    openml: {id: 23}

  covertype:
    studies: [gmdl]
    large: true
    ordered: true
    rows: 581012
    features: 10
    classes: {"1": 211840, "2": 283301, "3": 35754, "4": 2747, "5": 9493, "6": 17367, "7": 20510}
    fingerprint: "164bd43c9df47752"
    layout: {columns: 55, label: 54}
    uci:
      files: [covtype/covtype.data.gz]
      archive: 31/covertype.zip
    openml: {id: 1596, keep_first: 10, caveat: is not confirmed to equal the UCI file, mean: 835.3404}

  fertility:
    studies: [gmdl]
    rows: 100
    features: 9
    classes: {"N": 88, O: 12}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7]
    fingerprint: "820cb4d16c4b05e0"
    layout: {columns: 10, label: 9}
    uci:
      files: [00244/fertility_Diagnosis.txt]
      archive: 244/fertility.zip
    openml: {id: 1473, caveat: is not confirmed to equal the UCI file, mean: 0.4068}

  hill-valley:
    studies: [gmdl]
    rows: 1212
    features: 100
    classes: {"0": 600, "1": 612}
    fingerprint: "d1ece8376f228d2b"
    layout: {columns: 101, label: 100, header: true}
    uci:
      files:
        - hill-valley/Hill_Valley_without_noise_Testing.data
        - hill-valley/Hill_Valley_without_noise_Training.data
      archive: 166/hill+valley.zip
    openml: {id: 1566, caveat: is probably rounded, mean: 8189.4171}

  ht-sensor:
    studies: [gmdl]
    large: true
    rows: 928991
    features: 11
    classes: {background: 276967, banana: 305444, wine: 346580}
    layout:
      reader: joined_labels
      members: [HT_Sensor_dataset.dat, HT_Sensor_metadata.dat]
      key: id
      label_name: class
    uci:
      files: [00362/HT_Sensor_UCIsubmission.zip]
      archive: 362/gas+sensors+for+home+activity+monitoring.zip

  letter:
    studies: [gmdl]
    rows: 20000
    features: 16
    classes:
      {A: 789, B: 766, C: 736, D: 805, E: 768, F: 775, G: 773, H: 734, I: 755, J: 747, K: 739,
       L: 761, M: 792, "N": 783, O: 753, P: 803, Q: 783, R: 758, S: 748, T: 796, U: 813, V: 764,
       W: 752, X: 787, "Y": 786, Z: 734}
    fingerprint: "f697b53fdc959978"
    layout: {columns: 17, label: 0}
    uci:
      files: [letter-recognition/letter-recognition.data]
      archive: 59/letter+recognition.zip
    openml: {id: 6, caveat: has its rows in another order, fingerprint: ca184ab268742f60}

  libras:
    studies: [gmdl]
    rows: 360
    features: 90
    classes:
      {"1": 24, "2": 24, "3": 24, "4": 24, "5": 24, "6": 24, "7": 24, "8": 24, "9": 24, "10": 24,
       "11": 24, "12": 24, "13": 24, "14": 24, "15": 24}
    fingerprint: "ad1e8ec6eab43db8"
    layout: {columns: 91, label: 90}
    uci:
      files: [libras/movement_libras.data]
      archive: 181/libras+movement.zip
    openml: {id: 299, caveat: is not confirmed to equal the UCI file, mean: 0.51178031}

  miniboone:
    studies: [gmdl]
    large: true
    rows: 130064
    features: 50
    classes: {background: 93565, signal: 36499}
    layout: {reader: class_sizes_first, class_order: [signal, background]}
    uci:
      files: [00199/MiniBooNE_PID.txt]
      archive: 199/miniboone+particle+identification.zip
    openml: {id: 41150, caveat: is not confirmed to equal the UCI file}

  skin:
    studies: [gmdl]
    rows: 245057
    features: 3
    classes: {"1": 50859, "2": 194198}
    fingerprint: "749e7a651858348d"
    layout: {columns: 4, label: 3, delimiter: "\t"}
    uci:
      files: [00229/Skin_NonSkin.txt]
      archive: 229/skin+segmentation.zip
    openml: {id: 1502, caveat: is not confirmed to equal the UCI file, mean: 126.91664}

  susy:
    studies: [gmdl]
    large: true
    rows: 5000000
    features: 18
    classes: {"0": 2712173, "1": 2287827}
    layout: {columns: 19, label: 0}
    uci:
      files: [00279/SUSY.csv.gz]
      archive: 279/susy.zip

  wdbc:
    studies: [gmdl]
    rows: 569
    features: 30
    classes: {B: 357, M: 212}
    fingerprint: "26a1de4c2a0dbaf5"
    layout: {columns: 32, label: 1, drop: [0]}
    uci:
      files: [breast-cancer-wisconsin/wdbc.data]
      archive: 17/breast+cancer+wisconsin+diagnostic.zip
    openml: {id: 1510, caveat: has six values rounded, fingerprint: "052d6c5467b04d0a"}

  wine-red:
    studies: [gmdl]
    rows: 1599
    features: 11
    classes: {"3": 10, "4": 53, "5": 681, "6": 638, "7": 199, "8": 18}
    fingerprint: "eba6e699d69d3d42"
    layout: {columns: 12, label: 11, delimiter: ";", header: true}
    uci:
      files: [wine-quality/winequality-red.csv]
      archive: 186/wine+quality.zip
    openml: {id: 40691, caveat: is not confirmed to equal the UCI file, mean: 8.1342192}

  wine-white:
    studies: [gmdl]
    rows: 4898
    features: 11
    classes: {"3": 20, "4": 163, "5": 1457, "6": 2198, "7": 880, "8": 175, "9": 5}
    fingerprint: "82509335539543b2"
    layout: {columns: 12, label: 11, delimiter: ";", header: true}
    uci:
      files: [wine-quality/winequality-white.csv]
      archive: 186/wine+quality.zip
    openml: {id: 40498, caveat: is not confirmed to equal the UCI file, mean: 18.432687}

  # The field benchmark's 40 tables. They come from data/bundled alone, whose README credits them.

  abalone:
    studies: &field [field, field/gmdl]
    rows: 4177
    features: 8
    classes: {"1": 1, "2": 1, "3": 15, "4": 57, "5": 115, "6": 259, "7": 391, "8": 568, "9": 689, "10": 634, "11": 487, "12": 267, "13": 203, "14": 126, "15": 103, "16": 67, "17": 58, "18": 42, "19": 32, "20": 26, "21": 14, "22": 6, "23": 9, "24": 2, "25": 1, "26": 1, "27": 2, "29": 1}
    nominal: [0]
    fingerprint: "24bbb796d80c18fe"

  automobile:
    studies: *field
    rows: 159
    features: 25
    classes: {"-2": 3, "-1": 20, "0": 48, "1": 46, "2": 29, "3": 13}
    nominal: [1, 2, 3, 4, 5, 6, 7, 13, 14, 16]
    fingerprint: "2520a68a52073048"

  balance:
    studies: *field
    rows: 625
    features: 4
    classes: {"B": 49, "L": 288, "R": 288}
    fingerprint: "f6e4f6b164d4186f"

  bands:
    studies: *field
    rows: 365
    features: 19
    classes: {"band": 135, "noband": 230}
    fingerprint: "97f7b7f0bb06006a"

  breast:
    studies: *field
    rows: 277
    features: 9
    classes: {"no-recurrence-events": 196, "recurrence-events": 81}
    nominal: [0, 1, 2, 3, 4, 6, 7, 8]
    fingerprint: "c32b59a01f4199a6"

  car:
    studies: *field
    rows: 1728
    features: 6
    classes: {"acc": 384, "good": 69, "unacc": 1210, "vgood": 65}
    nominal: [0, 1, 2, 3, 4, 5]
    fingerprint: "03f31efe720dfebb"

  chess:
    studies: *field
    rows: 3196
    features: 36
    classes: {"nowin": 1527, "won": 1669}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35]
    fingerprint: "8bf0db98dac5d42b"

  cleveland:
    studies: *field
    rows: 297
    features: 13
    classes: {"0": 160, "1": 54, "2": 35, "3": 35, "4": 13}
    fingerprint: "deb5a8af5bc50dc8"

  dermatology:
    studies: *field
    rows: 358
    features: 34
    classes: {"1": 111, "2": 60, "3": 71, "4": 48, "5": 48, "6": 20}
    fingerprint: "f69c879ff9f3d6f7"

  ecoli:
    studies: *field
    rows: 336
    features: 7
    classes: {"cp": 143, "im": 77, "imL": 2, "imS": 2, "imU": 35, "om": 20, "omL": 5, "pp": 52}
    fingerprint: "cc5bef8dc90b6e55"

  flare:
    studies: *field
    rows: 1066
    features: 11
    classes: {"B": 147, "C": 211, "D": 239, "E": 95, "F": 43, "H": 331}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    fingerprint: "fd394483616635db"

  german:
    studies: *field
    rows: 1000
    features: 20
    classes: {"1": 700, "2": 300}
    nominal: [0, 2, 3, 5, 6, 8, 9, 11, 13, 14, 16, 18, 19]
    fingerprint: "d96c24a1820f916a"

  haberman:
    studies: *field
    rows: 306
    features: 3
    classes: {"negative": 225, "positive": 81}
    fingerprint: "d70b6407ecc24546"

  hayes-roth:
    studies: *field
    rows: 160
    features: 4
    classes: {"1": 65, "2": 64, "3": 31}
    fingerprint: "4f5b1a87f884a406"

  housevotes:
    studies: *field
    rows: 232
    features: 16
    classes: {"democrat": 124, "republican": 108}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
    fingerprint: "e7e0d9c6be910d31"

  kr-vs-k:
    studies: *field
    rows: 28056
    features: 6
    classes: {"draw": 2796, "eight": 1433, "eleven": 2854, "fifteen": 2166, "five": 471, "four": 198, "fourteen": 4553, "nine": 1712, "one": 78, "seven": 683, "six": 592, "sixteen": 390, "ten": 1985, "thirteen": 4194, "three": 81, "twelve": 3597, "two": 246, "zero": 27}
    nominal: [0, 1, 2, 3, 4, 5]
    fingerprint: "098eb1908219c4c1"

  led7digit:
    studies: *field
    rows: 500
    features: 7
    classes: {"0": 45, "1": 37, "2": 51, "3": 57, "4": 52, "5": 52, "6": 47, "7": 57, "8": 53, "9": 49}
    fingerprint: "8a67fcd2e72d5b19"

  lymphography:
    studies: *field
    rows: 148
    features: 18
    classes: {"fibrosis": 4, "malign_lymph": 61, "metastases": 81, "normal": 2}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16]
    fingerprint: "5b766cbeca94b72a"

  magic:
    studies: *field
    rows: 19020
    features: 10
    classes: {"g": 12332, "h": 6688}
    fingerprint: "17319f7d862ea592"

  mammographic:
    studies: *field
    rows: 830
    features: 5
    classes: {"0": 427, "1": 403}
    fingerprint: "18c76845eaa580e9"

  monk-2:
    studies: *field
    rows: 432
    features: 6
    classes: {"0": 204, "1": 228}
    fingerprint: "5c2dd908382821e0"

  mushroom:
    studies: *field
    rows: 5644
    features: 22
    classes: {"e": 3488, "p": 2156}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21]
    fingerprint: "d662dbb57b672d9b"

  newthyroid:
    studies: *field
    rows: 215
    features: 5
    classes: {"1": 150, "2": 35, "3": 30}
    fingerprint: "3f9145258b3777e0"

  nursery:
    studies: *field
    rows: 12960
    features: 8
    classes: {"not_recom": 4320, "priority": 4266, "recommend": 2, "spec_prior": 4044, "very_recom": 328}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7]
    fingerprint: "d8dc742bc248aff4"

  optdigits:
    studies: *field
    rows: 5620
    features: 64
    classes: {"0": 554, "1": 571, "2": 557, "3": 572, "4": 568, "5": 558, "6": 558, "7": 566, "8": 554, "9": 562}
    fingerprint: "3139c3135f62c9df"

  page-blocks:
    studies: *field
    rows: 5472
    features: 10
    classes: {"1": 4913, "2": 329, "3": 28, "4": 87, "5": 115}
    fingerprint: "b95f9d1fcc91e8e5"

  penbased:
    studies: *field
    rows: 10992
    features: 16
    classes: {"0": 1143, "1": 1143, "2": 1144, "3": 1055, "4": 1144, "5": 1055, "6": 1056, "7": 1142, "8": 1055, "9": 1055}
    fingerprint: "4f96ace8ab474490"

  post-operative:
    studies: *field
    rows: 87
    features: 8
    classes: {"A": 62, "I": 1, "S": 24}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7]
    fingerprint: "d2920e039d68ffb0"

  satimage:
    studies: *field
    rows: 6435
    features: 36
    classes: {"1": 1533, "2": 703, "3": 1358, "4": 626, "5": 707, "7": 1508}
    fingerprint: "2676bca90acd2d43"

  segment:
    studies: *field
    rows: 2310
    features: 19
    classes: {"1": 330, "2": 330, "3": 330, "4": 330, "5": 330, "6": 330, "7": 330}
    fingerprint: "51faab420ff9465f"

  sonar:
    studies: *field
    rows: 208
    features: 60
    classes: {"M": 111, "R": 97}
    fingerprint: "7d51174a1760122a"

  spambase:
    studies: *field
    rows: 4597
    features: 57
    classes: {"0": 2785, "1": 1812}
    fingerprint: "db4d8caca38d7071"

  spectfheart:
    studies: *field
    rows: 267
    features: 44
    classes: {"0": 55, "1": 212}
    fingerprint: "e57f9bac5f5db18b"

  splice:
    studies: *field
    rows: 3190
    features: 60
    classes: {"EI": 767, "IE": 768, "N": 1655}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59]
    fingerprint: "914c3652dab3bd34"

  tae:
    studies: *field
    rows: 151
    features: 5
    classes: {"1": 49, "2": 50, "3": 52}
    fingerprint: "f2d2b3331a2e6763"

  tic-tac-toe:
    studies: *field
    rows: 958
    features: 9
    classes: {"negative": 332, "positive": 626}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8]
    fingerprint: "d77d616f357028b2"

  vehicle:
    studies: *field
    rows: 846
    features: 18
    classes: {"bus": 218, "opel": 212, "saab": 217, "van": 199}
    fingerprint: "c0c680201ce906ac"

  vowel:
    studies: *field
    rows: 990
    features: 13
    classes: {"0": 90, "1": 90, "2": 90, "3": 90, "4": 90, "5": 90, "6": 90, "7": 90, "8": 90, "9": 90, "10": 90}
    fingerprint: "f26b7d93dbf4b7ff"

  yeast:
    studies: *field
    rows: 1484
    features: 8
    classes: {"CYT": 463, "ERL": 5, "EXC": 35, "ME1": 44, "ME2": 51, "ME3": 163, "MIT": 244, "NUC": 429, "POX": 20, "VAC": 30}
    fingerprint: "db3c6608acc7dd6c"

  zoo:
    studies: *field
    rows: 101
    features: 16
    classes: {"1": 41, "2": 20, "3": 5, "4": 13, "5": 4, "6": 8, "7": 10}
    nominal: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
    fingerprint: "40034c0d50c79964"
