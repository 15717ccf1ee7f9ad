"""Each word that is planted in a mail or an export is read, or its loss is reported."""

import random

import pytest

from skadvtext.io import TextFile, parse_mail, read_labelled
from tests.io.planted import Planter


def test_a_thousand_and_more_mails():
    n_with_a_loss = 0
    for seed in range(1100):
        data = (planter := Planter(random.Random(seed))).mail()
        mail = parse_mail(data.replace(b"\n", b"\r\n") if seed % 2 else data)
        assert [word for word in planter.shown if word not in mail.text] == [], data
        n_lost = sum(word not in mail.text for word in planter.words)
        assert (mail.damage, len(mail.attachments)) == ("", len(planter.attached)), data
        assert n_lost <= mail.n_unshown <= n_lost + 4, data  # the others are not planted
        assert "not read" in mail.problem or not (n_lost or planter.attached)
        n_with_a_loss += bool(n_lost)
    assert 200 < n_with_a_loss < 900


@pytest.mark.parametrize("kind", ["telegram", "discord", "whatsapp"])
def test_three_hundred_exports(kind, tmp_path):
    path = tmp_path / ("chat.txt" if kind == "whatsapp" else "result.json")
    for seed in range(300):
        path.write_text(
            content := getattr(planter := Planter(random.Random(seed)), kind)(), "utf-8"
        )
        said = []
        text = "\n".join(read_labelled(TextFile(path, announce=said.append), None)[0])
        assert kind in said[0].lower()
        assert [word for word in planter.words if text.count(word) != 1] == [], content
        assert ("unsupported" in said[0]) == ("unsupported" in content)
