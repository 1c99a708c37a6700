"""Small generated files under the names that the docs' examples use."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import gpvision
from gpvision.data.labels import frame_file_name
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene
from gpvision.harness import registry
from gpvision.plugins.anomaly.walkway import Walkway
from gpvision.plugins.faces.data import toy as drawn_faces
from gpvision.plugins.rainfall.task import made_up_reports
from gpvision.plugins.segmentation.generated import dish

ROOT = Path(__file__).parents[2]


def write_video(path, clip):
    with VideoWriter(path, 25) as video:
        for frame in clip:
            video.write(frame.pixels)


def write_masks(folder, clip, step):
    for number in clip.numbers()[::step]:
        write_picture(folder / frame_file_name(number), clip.labels.mask(number))
    (folder / "labelmap.txt").write_text("background:0,0,0::\ncar:255,255,255::\nbus:255,0,0::\n")


def write_classes(folder, pictures, labels):
    for index, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        write_picture(folder / label / f"{index}.png", picture)


def copy(source, *names):
    for name in names:
        (shutil.copytree if source.is_dir() else shutil.copy)(source, source.parent / name)


def checkout(folder):
    for name in ("experiments", "gpvision/plugins/fuzzy"):
        shutil.copytree(ROOT / name, folder / name)


def street(folder):
    for video, labels, length in (("street.mp4", "labels", 250), ("later.mp4", "later-labels", 40)):
        scene = Scene("vehicles", seed=1, length=length, shape=(96, 128))
        write_video(folder / video, scene)
        write_masks(folder / labels, scene, step=length // 10)
    copy(folder / "labels", "export")


def highway(folder):
    scene = Scene("vehicles", seed=1, length=120, shape=(96, 128))
    write_video(folder / "motion/highway/video.mp4", scene)
    write_masks(folder / "motion/highway/groundtruth", scene, step=2)


def detector(folder):
    street(folder)
    model = gpvision.train(folder / "street.mp4", folder / "model.gpv", labels=folder / "labels").model
    for name in ("motion.gpv", "demo/models/street/best/0.gpv"):
        gpvision.save(model, folder / name)


def validation(folder):
    copy(folder / "later.mp4", "validation.mp4")
    copy(folder / "later-labels", "masks")


def walkway(folder):
    for seed, name in enumerate(("monday.mp4", "tuesday.mp4")):
        write_video(folder / name, Walkway(seed))
    running = Walkway(9, 40, running=range(10, 31))
    write_video(folder / "today.mp4", running)
    write_masks(folder / "masks-of-anomalies", running, step=1)
    copy(folder / "today.mp4", "joggers.mp4")


def photos(folder):
    random, lines = np.random.default_rng(0), []
    for index in range(12):
        pixels, faces = drawn_faces.photo(random)
        write_picture(folder / f"photos/{index}.png", pixels)
        write_picture(folder / f"scenery/{index}.png", drawn_faces.clutter(random))
        lines += [f"{index}.png {' '.join(map(str, face.ravel()))}\n" for face in faces]
    (folder / "photos/landmarks.txt").write_text("".join(lines))
    copy(folder / "photos", "holiday", "labelled-photos")
    write_video(folder / "door.mp4", Walkway(0, 3))


def pictures(folder):
    write_classes(folder / "pictures", *registry.task("pictures").toy().training)
    copy(folder / "pictures", "new", "more-pictures")


def dishes(folder):
    for seed in range(3):
        for kind, pixels in zip(("images", "masks"), dish(seed, 64), strict=True):
            write_picture(folder / f"dishes/{kind}/{seed}.png", pixels)
    shutil.copytree(folder / "dishes/images", folder / "new")


def silhouettes(folder):
    shapes, human = registry.task("silhouettes").toy().training
    masks = [np.pad(shape, 4).astype(np.uint8) * 255 for shape in shapes]
    write_classes(folder / "masks", masks, np.where(human, "human", "animal"))
    copy(folder / "masks", "new-masks")
    write_picture(folder / "visitor.jpg", 60 + masks[0] // 2)
    write_picture(folder / "empty-hall.jpg", np.full_like(masks[0], 60))


def classified_rows(folder):
    values, labels = registry.task("prototypes").toy().training
    pd.DataFrame(values, columns=list("abc")).assign(label=labels).to_csv(folder / "table.csv", index=False)
    copy(folder / "table.csv", "new.csv", "labelled.csv")


def rods(folder):
    inputs, mass = registry.task("regression").toy().training
    inputs.assign(width=0.4, mass=mass).to_csv(folder / "rods.csv", index=False)
    copy(folder / "rods.csv", "new-rods.csv")


def grain_prices(folder):
    moisture = np.linspace(5, 45, 60)
    pd.DataFrame({"moisture": moisture, "price": 5000 - 30 * moisture}).to_csv(
        folder / "measured.csv", index=False
    )
    copy(folder / "measured.csv", "other-measured.csv")


def scored_candidates(folder):
    values = np.random.default_rng(0).integers(1, 9, (40, 4))
    table = pd.DataFrame(values, columns=["test", "fee", "experience", "score"])
    table.to_csv(folder / "scored.csv", index_label="candidate")


def weather(folder):
    reports = made_up_reports(150)
    (folder / "reports").mkdir()
    reports.to_csv(folder / "reports/2020.csv")
    reports.tail(30).to_excel(folder / "latest.xlsx")
    reports.rename(columns={"RR": "rain"}).to_excel(folder / "station.xlsx")


def rainfall_run(folder):
    weather(folder)
    datasets, methods = {"station": {"path": folder / "reports"}}, {"logistic": {}, "persistence": {}}
    config = {"task": "rainfall", "datasets": datasets, "methods": methods}
    gpvision.run(config, folder / "results/runs/rainfall-batam")


def sentences(folder):
    (folder / "freedict-eng-ind.dict.dz").write_bytes(gzip.compress(b"cat <n>\nkucing\na pet\n"))
    (folder / "freedict-eng-ind.index").write_text("cat\tA\tV\n")  # From byte 0, 21 bytes, in base 64.
    (folder / "english.txt").write_text("A cat.\nMy cats.\n")
    (folder / "indonesian.txt").write_text("Seekor kucing.\nKucingku.\n")
    copy(folder / "english.txt", "sentences.txt")
    data = folder / "experiments/translation/translation"
    shutil.copytree(folder, data, ignore=shutil.ignore_patterns("experiments", "gpvision"))
    (data / "english.txt").rename(data / "tatoeba.eng")
    (data / "indonesian.txt").rename(data / "tatoeba.ind")


# Every page also gets the checkout's example files, and one that is not named here gets the street.
BY_PAGE = {
    "anomaly": [walkway],
    "engine": [],
    "experiments": [highway],
    "exploring": [detector, validation],
    "faces": [photos],
    "filters": [],
    "fuzzy": [grain_prices],
    "outputs": [detector],
    "pictures": [pictures],
    "plugins": [sentences],
    "prototypes": [classified_rows],
    "python": [],
    "rainfall": [weather],
    "ranking": [scored_candidates, rainfall_run],
    "regression": [rods],
    "segmentation": [dishes],
    "silhouettes": [silhouettes, detector],
    "tables": [weather],
}


def write_for(page, folder):
    for write in (checkout, *BY_PAGE.get(page, [street])):
        write(folder)
