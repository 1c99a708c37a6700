"""Interlaced H.264 whose two fields come as separate packets, as camcorders and broadcasters write it.

A decoder gives one frame for such a pair. The syntax is that of ITU-T H.264, sections 7.3.2.1 and 7.3.3.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import av

_SEQUENCE_START = re.compile(rb"\0\0\x01[\x27\x47\x67]")
_SLICE_START = re.compile(rb"\0\0\x01[\x01\x21\x41\x61\x25\x45\x65]")
_SLICES = (1, 5)
_HIGH_PROFILES = frozenset({44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244})


@dataclass(frozen=True)
class FieldCoding:
    """What it takes to read a slice's header as far as its field flags."""

    length_bytes: int
    """Of the length before each unit; 0 where start codes part them."""
    skipped_bits: int
    frame_number_bits: int

    @classmethod
    def of(cls, stream: av.VideoStream) -> Self | None:
        """None unless the stream is H.264 that may hold fields."""
        header = stream.codec_context.extradata
        if stream.codec_context.name != "h264" or not header:
            return None
        with suppress(ValueError, IndexError):
            if header[0] == 1:
                return cls._parse(_Bits(header[9:]), (header[4] & 3) + 1)
            if start := _SEQUENCE_START.search(header):
                return cls._parse(_Bits(header[start.end() :]), 0)
        return None

    @classmethod
    def _parse(cls, bits: "_Bits", length_bytes: int) -> Self | None:
        profile, separate_planes = bits.fixed(24) >> 16, 0
        bits.golomb()  # The set's id.
        if profile in _HIGH_PROFILES:
            full_chroma = bits.golomb() == 3
            separate_planes = bits.fixed(1) if full_chroma else 0
            bits.golomb(2)  # Bit depths.
            if bits.fixed(2) & 1:
                for index in range(12 if full_chroma else 8):
                    bits.skip_scaling_list(16 if index < 6 else 64)
        frame_number_bits = bits.golomb() + 4
        order_type = bits.golomb()
        if order_type == 0:
            bits.golomb()
        elif order_type == 1:
            bits.fixed(1)
            bits.golomb(bits.golomb(3))
        bits.golomb()  # The number of reference frames.
        bits.fixed(1)
        bits.golomb(2)  # The size.
        frames_only = bits.fixed(1)
        return None if frames_only else cls(length_bytes, 2 * separate_planes, frame_number_bits)

    def paired(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """One packet a frame."""
        first, awaited = None, None
        for packet in packets:
            field = None if packet.is_discard else self._field(bytes(packet))
            if first is not None and field == awaited:
                yield _joined(first, packet)
                first = None
                continue
            if first is not None:
                yield first
            if field is None:
                first = None
                yield packet
            else:
                first, awaited = packet, (field[0], not field[1])
        if first is not None:
            yield first

    def _field(self, content: bytes) -> tuple[int, bool] | None:
        """The frame number and whether it is the bottom field, or None for a whole frame."""
        with suppress(ValueError, IndexError):
            start = self._slice_start(content)
            bits = _Bits(content[start : start + 24])
            bits.golomb(3)  # The first macroblock, the slice's type, and its parameters' id.
            bits.fixed(self.skipped_bits)
            number = bits.fixed(self.frame_number_bits)
            if bits.fixed(1):
                return number, bool(bits.fixed(1))
        return None

    def _slice_start(self, content: bytes) -> int:
        if not self.length_bytes:
            start = _SLICE_START.search(content)
            return start.end() if start else len(content)
        place = self.length_bytes
        while content[place] & 31 not in _SLICES:
            place += int.from_bytes(content[place - self.length_bytes : place]) + self.length_bytes
        return place + 1


def _joined(first: av.Packet, second: av.Packet) -> av.Packet:
    packet: av.Packet = av.Packet(first.size + second.size)
    packet.update(bytes(first) + bytes(second))
    packet.pts, packet.dts, packet.is_keyframe = first.pts, first.dts, first.is_keyframe
    packet.duration = (first.duration or 0) + (second.duration or 0)
    packet.time_base = first.time_base
    return packet


class _Bits:
    """Reading past the end raises ValueError."""

    def __init__(self, content: bytes) -> None:
        self._left = "".join(f"{byte:08b}" for byte in content.replace(b"\0\0\3", b"\0\0"))

    def fixed(self, count: int) -> int:
        taken, self._left = self._left[:count], self._left[count:]
        return int(taken, 2) if count else 0

    def golomb(self, count: int = 1) -> int:
        """The last of `count` Exp-Golomb codes."""
        value = 0
        for _ in range(count):
            value = self.fixed(2 * self._left.index("1") + 1) - 1
        return value

    def skip_scaling_list(self, size: int) -> None:
        scale = 8 * self.fixed(1)  # An absent list, like a scale of 0, has no more entries.
        for _ in range(size):
            if scale:
                code = self.golomb()
                scale = (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256
