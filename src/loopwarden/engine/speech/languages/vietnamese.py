"""Vietnamese phrases."""

from loopwarden.engine.speech.cues import Cue, Language

VIETNAMESE = Language(
    name="vietnamese",
    phrases={
        Cue.UNCHANGED: """
            vẫn vậy/thế, vẫn như cũ/vậy/thế/trước, vẫn y nguyên/chang, vẫn chưa/không/ko/k được/đc,
            không/ko/chẳng thay đổi gì, không/ko có gì thay đổi, không/ko có gì khác, không/ko có tác dụng,
            chưa sửa/fix được, chưa được/hết$, cùng một lỗi, lỗi cũ, lỗi y như, không/ko ăn thua,
        """,
        Cue.STILL: "vẫn, vẫn còn",
        Cue.AGAIN: "lại, còn, cứ",
        Cue.FAULT: """
            lỗi, hỏng, sai, treo, trắng trang/xóa, màn hình trắng, trống trơn, thiếu, biến mất,
            bị mất/lệch/vỡ/che/giật, thất bại, không/ko thể,
        """,
        Cue.PROBLEM: "vấn đề",
        Cue.NOT: "không, ko, k, chưa, chẳng",
        Cue.BEHAVES: "chạy, hoạt động, hiện, hiển thị, thấy, tải, mở, lên, được, đc, đúng, lưu, nhận, phản hồi",
        Cue.WORKS: "được/đc/chạy/ổn/ok/ngon/đúng rồi, hoạt động rồi/tốt, hết lỗi, chạy tốt/ngon",
        Cue.PRAISE: "tuyệt, tuyệt vời, tốt lắm, hoàn hảo",
        Cue.NO: "không, ko, chưa",
        Cue.ANOTHER: "lỗi khác/mới, vấn đề khác/mới",
        Cue.BESIDES: "^giờ, ^bây giờ, ngoài ra",
        Cue.TASTE: "xấu, không thích, quá to/nhỏ/lớn/dài, một chút",
        Cue.PERSONAL: "hiểu, biết",
        Cue.WISH: "nếu, đảm bảo, để tránh, muốn, cần, phải, vẫn giữ/dùng",
        Cue.REQUEST: "thêm, sử dụng, tạo, viết, xóa, đổi, giải thích",
        Cue.BUT: "nhưng, tuy nhiên",
        Cue.GO_ON: "tiếp tục, tiếp đi, làm tiếp/đi, sửa đi",
        Cue.RETRY: "thử/chạy lại",
        Cue.FILLER: "ừ, vâng, ok, có, hãy, giúp, nhé, nha, đi, cảm ơn, ạ, và",
        Cue.COMMON: """
            tôi, mình, bạn, nó, này, đó, là, của, cho, trong, khi, thì, mà, bị, đã, đang, rồi, gì, sao, cái, các, với,
            ở, vào, ra, không sao, xử lý lỗi, văn bản, trả lời,
        """,
    },
)
